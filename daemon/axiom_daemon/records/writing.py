"""Writing and deleting files in the `.axiom/` folder."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_daemon import journal
from axiom_daemon.records import layout
from axiom_daemon.records.reading import MAX_RECORD_BYTES, is_inside, read_content


def write(root: str, files: dict[str, str], *, main_root: str = "") -> None:
    """Write each text under its name, in order. Raises AxiomError.

    If the main checkout keeps its records out of git, so does the worktree that is written to.
    """
    note = layout.privacy_note(root)
    is_main = main_root in ("", root)
    if layout.is_private(root) or (not is_main and layout.is_private(main_root)):
        _keep_private(root)
    else:
        note.unlink(missing_ok=True)
    _write(root, files)
    if is_main and not note.exists() and layout.is_private(root):
        write_atomically(note, b"")


def _keep_private(root: str) -> None:
    """Make sure that git ignores a private checkout's folder, and give one that was wiped its `config.toml` again."""
    if not os.path.lexists(layout.path_of(root, layout.IGNORE)):
        _write(root, {layout.IGNORE: layout.IGNORE_ALL})
    if layout.privacy_note(root).exists() and not os.path.lexists(layout.path_of(root, layout.CONFIG)):
        _write(root, {layout.CONFIG: layout.NEW_CONFIG})


def _write(root: str, files: dict[str, str]) -> None:
    for folder, group in itertools.groupby(files, os.path.dirname):
        _require_inside(root, folder)
        names = list(group)
        for name in names:
            content = files[name].encode()
            with _journalled(root, name, content):
                # One sync of the folder, after its last file, makes them all durable.
                write_atomically(Path(layout.path_of(root, name)), content, syncs_folder=name == names[-1])


def delete(root: str, name: str) -> None:
    """Delete a file in the folder of records. Raises AxiomError."""
    _require_inside(root, os.path.dirname(name))
    try:
        with _journalled(root, name, None):
            os.unlink(layout.path_of(root, name))
    except OSError as error:
        raise AxiomError(f"Could not delete {layout.path_of(root, name)} ({error.strerror}).") from error


def content_of(root: str, name: str) -> bytes | None:
    """Return the bytes of a file in the folder of records, or None if there is no such file. Raises Unreadable."""
    path = layout.path_of(root, name)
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
    path = layout.path_of(root, folder)
    if not is_inside(root, os.path.realpath(path)):
        raise AxiomError(f"{path} leads out of the checkout through a symbolic link. Replace the link with a folder.")
