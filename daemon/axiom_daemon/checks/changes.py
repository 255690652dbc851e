"""Listing what differs from a commit."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from axiom_daemon.checks import disk
from axiom_daemon.checks.change import Change, Version, absent
from axiom_daemon.checks.renames import DeletedFiles
from axiom_daemon.git import files as git_files
from axiom_daemon.git.blobs import Blobs
from axiom_daemon.git.files import ChangedFile
from axiom_daemon.records import layout
from axiom_daemon.records.reading import printable_path


class Target(NamedTuple):
    """What is compared with a commit: an index file, another commit, or by default the working tree."""

    index_file: str | None = None
    commit: str = ""


WORKING_TREE = Target()


def since(root: str, base: str = "HEAD", target: Target = WORKING_TREE) -> list[Change]:
    """List what differs between the commit `base` and the target, following renames. Raises GitError.

    The working tree's records are left out, since git would look at each of them on disk.
    """
    if target == WORKING_TREE:
        files, untracked = git_files.changed_on_disk(root, base, layout.FOLDER)
    else:
        files, untracked = git_files.changed_since(root, base, index=target.index_file, commit=target.commit), []
    old_blobs = Blobs(root, [file.old_blob for file in files if file.old_blob], disk.MAX_BYTES)
    new_blobs = Blobs(root, [file.new_blob for file in files if file.new_blob], disk.MAX_BYTES)
    changes = []
    for file in files:
        before = partial(_old_version, old_blobs, file)
        after = partial(_new_content, new_blobs, file)
        if target == WORKING_TREE and os.path.lexists(f"{root}/{file.path}"):  # A sparse checkout leaves some in git.
            after = partial(disk.read_to_check, root, file.path)
        path = printable_path(file.path)
        is_new = file.is_added or file.path != file.old_path
        changes.append(Change(path, printable_path(file.old_path), file.is_deleted, before, after, is_new=is_new))
    if untracked:
        deleted = DeletedFiles({change.path: change.before for change in changes if change.is_deleted})
        changes += _untracked(root, untracked, deleted)
    return changes


def _old_version(blobs: Blobs, file: ChangedFile) -> Version:
    path = printable_path(file.old_path)
    if file.old_blob:
        with contextlib.suppress(OSError):
            return Version(path, blobs.read(file.old_blob))
    return Version(path, b"", exists=not file.is_added)


def _new_content(blobs: Blobs, file: ChangedFile) -> bytes:
    return blobs.read(file.new_blob) if file.new_blob else b""


def _untracked(root: str, names: list[str], deleted: DeletedFiles) -> Iterator[Change]:
    for name in names:
        path = printable_path(name)
        after = partial(disk.read_to_check, root, name)
        before = partial(_version_moved_from, deleted, path, after)
        yield Change(path, path, False, before, after, is_tracked=False, is_new=True)


def _version_moved_from(deleted: DeletedFiles, path: str, read: Callable[[], bytes]) -> Version:
    with contextlib.suppress(OSError):
        if old := deleted.moved_to(path, read()):
            return old
    return absent(path)


def touching(changes: Iterable[Change], wanted_paths: set[str]) -> list[Change]:
    """Return the changes that have one of the paths as their old or new name."""
    return [change for change in changes if change.path in wanted_paths or change.old_path in wanted_paths]
