"""The `.axiom/` folder as a whole: its format version, and writing into it."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_daemon import journal
from axiom_daemon.records.ids import derived_id
from axiom_daemon.records.reading import MAX_RECORD_BYTES, Unreadable, is_inside, parse_toml, read_content
from axiom_shims.home import state_file
from axiom_shims.location import first_line

FOLDER = ".axiom"
CONFIG = "config.toml"
RULES = "rules.toml"
IGNORE = ".gitignore"
IGNORE_ALL = "*\n"
FORMAT = 1
NEW_CONFIG = f"# Axiom keeps this project's decisions in this folder. Commit it with the code.\nformat = {FORMAT}\n"


class NewerFormat(Unreadable):
    """The records were written by a later release."""


def path_of(root: str, name: str = "") -> str:
    """Return the path of a file in the checkout's folder of records, or of that folder itself."""
    return f"{root}/{FOLDER}/{name}"


def shown(name: str) -> str:
    """Return the path of a file in the folder of records, from the top of the checkout."""
    return f"{FOLDER}/{name}"


def check_config(config_text: str) -> None:
    """Raise Unreadable unless this release understands the files that go with this `config.toml`."""
    version = parse_toml(config_text).get("format", FORMAT)
    if type(version) is not int or version < 1:
        raise Unreadable(f"`format` must be a whole number. Write `format = {FORMAT}`.")
    if version > FORMAT:
        raise NewerFormat(f"the records are in format {version}, newer than this Axiom's ({FORMAT}). Upgrade Axiom.")


def is_private(root: str) -> bool:
    """Tell whether the checkout keeps its records out of git, or did until the whole folder was wiped."""
    if first_line(path_of(root, IGNORE)) == IGNORE_ALL.strip():
        return True
    return not os.path.lexists(path_of(root, CONFIG)) and _privacy_note(root).exists()


def _privacy_note(root: str) -> Path:
    """Return the file that remembers a private checkout where `git clean` cannot reach."""
    return Path(state_file(f"private/{derived_id(root)}"))


def _keep_private(root: str, main_root: str) -> None:
    """Before a write, make sure that git ignores the folder of a private checkout, or of a private one's worktree."""
    note = _privacy_note(root)
    if not is_private(root) and not (main_root and is_private(main_root)):
        note.unlink(missing_ok=True)
        return
    if not os.path.lexists(path_of(root, IGNORE)):
        _write(root, {IGNORE: IGNORE_ALL})
    if note.exists() and not os.path.lexists(path_of(root, CONFIG)):
        _write(root, {CONFIG: NEW_CONFIG})


def write(root: str, files: dict[str, str], *, main_root: str = "") -> None:
    """Write each text under its name, in order. Raises AxiomError.

    If the main checkout keeps its records out of git, so does the worktree that is written to.
    """
    _keep_private(root, main_root)
    _write(root, files)
    if main_root in ("", root) and is_private(root) and not _privacy_note(root).exists():
        write_atomically(_privacy_note(root), b"")


def _write(root: str, files: dict[str, str]) -> None:
    for folder, group in itertools.groupby(files, os.path.dirname):
        _require_inside(root, folder)
        names = list(group)
        for name in names:
            content = files[name].encode()
            with _journalled(root, name, content):
                # One sync of the folder, after its last file, makes them all durable.
                write_atomically(Path(path_of(root, name)), content, syncs_folder=name == names[-1])


def delete(root: str, name: str) -> None:
    """Delete a file in the folder of records. Raises AxiomError."""
    _require_inside(root, os.path.dirname(name))
    try:
        with _journalled(root, name, None):
            os.unlink(path_of(root, name))
    except OSError as error:
        raise AxiomError(f"Could not delete {path_of(root, name)} ({error.strerror}).") from error


def content_of(root: str, name: str) -> bytes | None:
    """Return the bytes of a file in the folder of records, or None if there is no such file. Raises Unreadable."""
    path = path_of(root, name)
    return read_content(root, path, MAX_RECORD_BYTES) if os.path.lexists(path) else None


@contextlib.contextmanager
def _journalled(root: str, name: str, after: bytes | None) -> Iterator[None]:
    """Note the block's change to a file, if the request can be undone."""
    open_journal = journal.current()
    before = content_of(root, name) if open_journal else None
    yield
    if open_journal:
        open_journal.files.append(journal.FileChange(root, name, before, after))


def _require_inside(root: str, folder: str) -> None:
    path = path_of(root, folder)
    if not is_inside(root, os.path.realpath(path)):
        raise AxiomError(f"{path} leads out of the checkout through a symbolic link. Replace the link with a folder.")
