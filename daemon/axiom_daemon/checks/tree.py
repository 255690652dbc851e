"""Checking a checkout's files: all of them, or what has changed."""

import errno
import math
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from axiom_client.errors import AxiomError
from axiom_daemon.checks import content
from axiom_daemon.checks.breaches import path_breaches
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.parser.pool import CpuBudget
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.git import files as git_files
from axiom_daemon.records import layout
from axiom_daemon.records.reading import NotRegularFile, is_inside, printable_path, read_bytes
from axiom_shims.location import Location

# Larger files are bundles, data or media.
_LARGE_FILE_BYTES = 2 << 20
_VENDORED_FOLDERS = ("node_modules", "vendor", "third_party", ".venv", "venv", ".git", "__pycache__")


class Change(NamedTuple):
    """A file that differs from a commit. Each content is read only when asked for."""

    path: str
    before: Callable[[], bytes]
    """Empty if the file is new, or was too large to check."""
    after: Callable[[], bytes]
    """Raises OSError if the content cannot be read, or is staged and too large to check."""


def list_files(location: Location) -> list[str]:
    """List the files that git tracks or would track, without vendored code or Axiom's records."""
    return [printable_path(name) for name in _names_on_disk(location)]


def _names_on_disk(location: Location) -> list[str]:
    if location.git_dir:
        names = git_files.present(location.root, layout.FOLDER)
        return sorted(name for name in names if not _is_vendored(name))
    found = []
    for parent, folders, file_names in os.walk(location.root):
        folders[:] = [folder for folder in folders if folder not in _VENDORED_FOLDERS and folder != layout.FOLDER]
        found += [os.path.relpath(f"{parent}/{name}", location.root) for name in file_names]
    return sorted(found)


def _is_vendored(path: str) -> bool:
    return any(folder in _VENDORED_FOLDERS for folder in path.split("/")[:-1])


def content_of(root: str, path: str) -> bytes:
    """Read a file for a look at it. One that is gone, large, special or a link out of the checkout is empty.

    Raises AxiomError if it cannot be read.
    """
    try:
        found = _read(root, path, _LARGE_FILE_BYTES + 1)
    except NotRegularFile:
        return b""
    except OSError as error:
        raise AxiomError(f"Could not read {root}/{path} ({error.strerror}). Check its permissions.") from error
    return found if len(found) <= _LARGE_FILE_BYTES else b""


def _read(root: str, name: str, limit: int) -> bytes:
    """Read up to `limit` bytes. Where the checkout holds no file of its own, that is nothing. Raises OSError."""
    path = f"{root}/{name}"
    if os.path.islink(path):
        is_own_file = is_inside(root, os.path.realpath(path)) and os.path.exists(path)
        if not is_own_file:
            return b""
    try:
        return read_bytes(path, limit)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):  # A submodule is listed as a file.
        return b""


def _read_to_check(root: str, name: str) -> bytes:
    """Read as much of a file as the checks need, which of a large binary file is only its start. Raises OSError."""
    start = _read(root, name, _LARGE_FILE_BYTES)
    if len(start) < _LARGE_FILE_BYTES or content.is_binary(start):
        return start
    return _read(root, name, content.MAX_BYTES + 1)


def check_tree(check_set: CheckSet, location: Location, seconds: float | None = None) -> CheckResult:
    """Check every file of the checkout, or as many as `seconds` allow. Raises GitError."""
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    return combine(_check_each_file(check_set, location, deadline))


def _check_each_file(check_set: CheckSet, location: Location, deadline: float) -> Iterator[CheckResult]:
    if not check_set.checks:
        return
    for name in _names_on_disk(location):
        if time.monotonic() > deadline:
            yield CheckResult([], [], is_complete=False)
            return
        path = printable_path(name)
        if breaches := path_breaches(check_set, path):
            yield CheckResult(breaches, [])
        if not content.is_checked(check_set, path):
            continue
        try:
            file_content = _read_to_check(location.root, name)
        except OSError as error:
            yield _unreadable(check_set, path, error)
        else:
            yield content.check_content(check_set, location.root, path, file_content)


def changes(root: str, base: str = "HEAD", *, index: str | None = None) -> list[Change]:
    """List what differs from the commit `base`, following renames. Raises GitError.

    It compares the index file `index` if one is given, and otherwise the working tree.
    """
    files = git_files.changed_since(root, base, index)
    if index is None:
        files += [git_files.ChangedFile(name, name) for name in git_files.untracked(root)]
    found = []
    for file in files:
        if _is_vendored(file.path):
            continue
        before = partial(_read_committed, root, f"{base}:{file.old_path}")
        after = partial(_read_changed, root, file)
        found.append(Change(printable_path(file.path), before, after))
    return found


def _read_committed(root: str, name: str) -> bytes:
    if git_files.blob_size(root, name) > content.MAX_BYTES:
        return b""
    return git_files.blob(root, name)


def _read_changed(root: str, file: git_files.ChangedFile) -> bytes:
    if not file.staged_blob:
        return _read_to_check(root, file.path)
    if git_files.blob_size(root, file.staged_blob) > content.MAX_BYTES:
        raise OSError(errno.EFBIG, f"Over the limit of {content.MAX_BYTES >> 20} MB")
    return git_files.blob(root, file.staged_blob)


def check_changes(check_set: CheckSet, root: str, changes: list[Change]) -> CheckResult:
    """Find the breaches that the changes add to their files. Raises GitError."""
    results = []
    for change in changes:
        results.append(CheckResult(path_breaches(check_set, change.path), []))
        if content.is_checked(check_set, change.path):
            results.append(_check_change(check_set, root, change))
    return combine(results)


def _check_change(check_set: CheckSet, root: str, change: Change) -> CheckResult:
    try:
        after = change.after()
    except OSError as error:
        return _unreadable(check_set, change.path, error)
    return content.check_added(check_set, root, change.path, change.before, after, CpuBudget())


def _unreadable(check_set: CheckSet, path: str, error: OSError) -> CheckResult:
    return CheckResult([], content.unchecked(check_set, path, f"it could not be read ({error.strerror})"))
