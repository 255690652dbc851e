"""Replacing a pack's folder as a whole, so that a failure or a kill leaves one whole copy.

The new copy is built in a scratch folder that git ignores. Two renames then move the old copy aside and the new one in.
"""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping

from axiom_client.errors import AxiomError
from axiom_daemon.records import layout, pack, writing
from axiom_daemon.records.reading import is_inside

SCRATCH = f"{pack.FOLDER}/.update"
_NEW = f"{SCRATCH}/new"
_OLD = f"{SCRATCH}/old"
_REMOVED = f"{SCRATCH}/removed"


def stage(root: str, texts: Mapping[str, str], *, main_root: str) -> None:
    """Write a new copy, given by the names in the pack, where nothing reads it yet. Raises AxiomError."""
    files = {f"{SCRATCH}/{layout.IGNORE}": layout.IGNORE_ALL}
    files |= {f"{_NEW}/{name}": text for name, text in sorted(texts.items())}
    writing.write(root, files, main_root=main_root)


def swap_in(root: str, name: str) -> None:
    """Put the staged copy in place of a pack's folder. Raises AxiomError, after which `recover` restores the old one."""
    folder = layout.path_of(root, f"{pack.FOLDER}/{name}")
    with _as_axiom_error(folder):
        os.makedirs(layout.path_of(root, _OLD), exist_ok=True)
        if os.path.lexists(folder):
            os.rename(folder, layout.path_of(root, f"{_OLD}/{name}"))
        os.rename(layout.path_of(root, _NEW), folder)


def swap_out(root: str, name: str) -> None:
    """Take a pack's folder away in one step, for `recover` to delete. Raises AxiomError."""
    folder = layout.path_of(root, f"{pack.FOLDER}/{name}")
    writing.write(root, {f"{SCRATCH}/{layout.IGNORE}": layout.IGNORE_ALL})
    with _as_axiom_error(folder):
        os.rename(folder, layout.path_of(root, _REMOVED))


def interrupted(root: str) -> list[str]:
    """Name the packs whose old copy was moved aside, and whose new one was never moved in."""
    old_folder = layout.path_of(root, _OLD)
    if not os.path.isdir(old_folder) or os.path.realpath(old_folder) != _real_path_within_packs(root, _OLD):
        return []
    names = filter(pack.is_pack_name, os.listdir(old_folder))
    return sorted(name for name in names if not os.path.lexists(layout.path_of(root, f"{pack.FOLDER}/{name}")))


def recover(root: str) -> None:
    """Put back each copy that is `interrupted`, and delete the scratch folder. Raises AxiomError."""
    scratch = layout.path_of(root, SCRATCH)
    if not os.path.lexists(scratch) or not is_inside(root, _real_path_within_packs(root, SCRATCH)):
        return
    with _as_axiom_error(scratch):
        for name in interrupted(root):
            os.rename(layout.path_of(root, f"{_OLD}/{name}"), layout.path_of(root, f"{pack.FOLDER}/{name}"))
        if os.path.islink(scratch) or not os.path.isdir(scratch):
            os.unlink(scratch)
        else:
            shutil.rmtree(scratch)


def _real_path_within_packs(root: str, name: str) -> str:
    """Return where a name under the folder of packs would be, if nothing below that folder were a symbolic link."""
    return os.path.realpath(layout.path_of(root, pack.FOLDER)) + name.removeprefix(pack.FOLDER)


@contextlib.contextmanager
def _as_axiom_error(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AxiomError(
            f"Could not replace {path} ({error.strerror}). Check the folder and its permissions."
        ) from error
