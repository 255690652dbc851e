"""A checkout's files under `.axiom/`, whether they are on disk or a sparse checkout has left them in git.

A file on disk comes first. Only `refresh` runs git, so any thread may call the other functions.
"""

import math
import os
import threading
import time
import zlib

from axiom_daemon.git import stored as git
from axiom_daemon.git.errors import GitError
from axiom_daemon.projects import stored
from axiom_daemon.projects.stored import StoredFile
from axiom_daemon.records import layout, reading
from axiom_daemon.stamps import stamp_of
from axiom_shims.location import Location

# Git is asked again after a failure, but so seldom that one which hangs takes at most a tenth of the time.
_RETRY_SHARE = 10
_ADVICE = f"Run `git sparse-checkout add {layout.FOLDER}`."
_LINK = StoredFile("", b"", f"the sparse checkout leaves out this symbolic link. {_ADVICE}")


class _SparseCheckout:
    """What git last said of a checkout that is sparse, or once was."""

    def __init__(self) -> None:
        self.files: dict[str, StoredFile] = {}
        """By name. It is replaced on a change and never mutated."""
        self._lock = threading.Lock()
        self._settings_stamps: object = None
        self._index_stamp: object = None
        self._is_sparse = True
        self._retry_at = math.inf

    def refresh(self, location: Location) -> None:
        with self._lock:
            patterns = git.sparse_patterns_path(location.git_dir)
            settings = (patterns, f"{location.git_dir}/config.worktree", f"{location.common_dir}/config")
            settings_stamps = [stamp_of(path) for path in settings]
            index_stamp = stamp_of(f"{location.git_dir}/index")
            has_index_changed = self._is_sparse and index_stamp != self._index_stamp
            if has_index_changed or settings_stamps != self._settings_stamps or time.monotonic() >= self._retry_at:
                self._ask_git(location.root)
                self._settings_stamps = settings_stamps
                self._index_stamp = index_stamp

    def _ask_git(self, root: str) -> None:
        began = time.monotonic()
        self._retry_at = math.inf
        try:
            entries = git.left_out(root, layout.FOLDER)
            self._is_sparse = bool(entries) or git.is_sparse(root)
            files = stored.read_entries(root, entries, self.files)
            files.update({stored.name_of(path): _LINK for path, entry in entries.items() if entry.is_link})
        except GitError as error:
            self._retry_at = began + (time.monotonic() - began) * _RETRY_SHARE
            # With these two unreadable, the last good records and rules stay in force, and the cause is reported.
            failed = StoredFile("", b"", f"what the sparse checkout leaves out could not be read. {error} {_ADVICE}")
            files = self.files | {layout.CONFIG: failed, layout.RULES: failed}
        if files != self.files:
            self.files = files


# By root. The record reader, the rules and the writers must agree on what a checkout holds, so a process has one table.
_checkouts: dict[str, _SparseCheckout] = {}


def refresh(location: Location) -> None:
    """Bring what is known of a checkout's left-out files up to date. It runs git only in a sparse checkout."""
    if git.may_leave_files_out(location.git_dir):
        _checkouts.setdefault(location.root, _SparseCheckout()).refresh(location)
    else:
        _checkouts.pop(location.root, None)


def left_out(root: str) -> dict[str, StoredFile]:
    """Return, by name, the files that git keeps off the disk, as of the last `refresh`."""
    checkout = _checkouts.get(root)
    return checkout.files if checkout else {}


def has_folder(root: str) -> bool:
    """Say whether a checkout has a `.axiom/` folder."""
    return os.path.isdir(layout.path_of(root)) or bool(left_out(root))


def exists(root: str, name: str) -> bool:
    return os.path.lexists(layout.path_of(root, name)) or name in left_out(root)


def stamp(root: str, name: str) -> int | None:
    """Return a number that changes whenever a file does and is the same in every process, or None for no file."""
    if on_disk := stamp_of(layout.path_of(root, name)):
        return hash(on_disk)
    if file := left_out(root).get(name):
        return int(file.blob[:15], 16) if file.blob else zlib.crc32(file.failure.encode(errors="replace"))
    return None


def read_text(root: str, name: str) -> str:
    """Return a file's text. Raises Unreadable."""
    path = layout.path_of(root, name)
    file = left_out(root).get(name)
    if file and not os.path.lexists(path):
        return file.text()
    return reading.read_text(root, path)


def text_or_nothing(root: str, name: str) -> str:
    """Return a file's text, which is empty if there is no such file. Raises Unreadable."""
    return read_text(root, name) if exists(root, name) else ""
