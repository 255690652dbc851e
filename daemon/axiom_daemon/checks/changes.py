"""Listing what differs from a commit, and finding the breaches that it adds."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from axiom_daemon.checks import content, disk, paths
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.content import Version
from axiom_daemon.checks.parser.pool import CpuBudget
from axiom_daemon.checks.renames import DeletedFiles
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.git import files as git_files
from axiom_daemon.git.blobs import Blobs
from axiom_daemon.git.files import ChangedFile
from axiom_daemon.records import layout
from axiom_daemon.records.reading import printable_path

_SHORT_LOOK_CPU_SECONDS = 1.0


class Target(NamedTuple):
    """What is compared with a commit: an index file, another commit, or by default the working tree."""

    index_file: str | None = None
    commit: str = ""


WORKING_TREE = Target()


class Change(NamedTuple):
    """A file that differs from a commit. Each content is read only when asked for."""

    path: str
    old_path: str
    """The same as `path`, unless git has seen the file renamed."""
    is_deleted: bool
    before: Callable[[], Version]
    """Empty if the file is new, or was too large to check."""
    after: Callable[[], bytes]
    """Raises OSError if the content cannot be read."""
    is_tracked: bool = True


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
        changes.append(Change(printable_path(file.path), printable_path(file.old_path), file.is_deleted, before, after))
    if untracked:
        deleted = DeletedFiles({change.path: change.before for change in changes if change.is_deleted})
        changes += _untracked(root, untracked, deleted)
    return changes


def _old_version(blobs: Blobs, file: ChangedFile) -> Version:
    path = printable_path(file.old_path)
    if file.old_blob:
        with contextlib.suppress(OSError):
            return Version(path, blobs.read(file.old_blob))
    return Version(path, b"")


def _new_content(blobs: Blobs, file: ChangedFile) -> bytes:
    return blobs.read(file.new_blob) if file.new_blob else b""


def _untracked(root: str, names: list[str], deleted: DeletedFiles) -> Iterator[Change]:
    for name in names:
        path = printable_path(name)
        after = partial(disk.read_to_check, root, name)
        yield Change(path, path, False, partial(_version_moved_from, deleted, path, after), after, is_tracked=False)


def _version_moved_from(deleted: DeletedFiles, path: str, read: Callable[[], bytes]) -> Version:
    with contextlib.suppress(OSError):
        if old := deleted.moved_to(path, read()):
            return old
    return Version(path, b"")


def check(check_set: CheckSet, root: str, changes: Iterable[Change]) -> CheckResult:
    """Find the breaches that the changes add. Raises GitError."""
    results = []
    for change in changes:
        if change.path.startswith(f"{layout.FOLDER}/"):
            continue
        results.append(CheckResult(list(_path_breaches(check_set, change)), []))
        if not change.is_deleted and paths.is_scanned(check_set, change.path):
            results.append(_check_content(check_set, root, change))
    return combine(results)


def any_has_breach(check_set: CheckSet, root: str, names: Iterable[str]) -> bool:
    """Say whether a short look finds a breach, old or new, in any of these files on disk. It runs no git."""
    budget = CpuBudget(_SHORT_LOOK_CPU_SECONDS)
    for name in names:
        path = printable_path(name)
        if not paths.is_scanned(check_set, path):
            continue
        with contextlib.suppress(OSError):
            on_disk = Version(path, disk.read_to_check(root, name))
            if content.check_added(check_set, root, partial(Version, path, b""), on_disk, budget).breaches:
                return True
    return False


def without_merged(
    result: CheckResult, check_set: CheckSet, root: str, merged: Iterable[str], target: Target
) -> CheckResult:
    """Take out of the target's breaches those that came with the `merged` commits. Raises GitError."""
    breaches = result.breaches
    for commit in merged:
        if not breaches:
            break
        again = check(check_set, root, touching(since(root, commit, target), {breach.path for breach in breaches}))
        added_to_both = {(breach.check, breach.path) for breach in again.breaches}
        breaches = [breach for breach in breaches if (breach.check, breach.path) in added_to_both]
    return result._replace(breaches=breaches)


def touching(changes: Iterable[Change], wanted_paths: set[str]) -> list[Change]:
    """Return the changes that have one of the paths as their old or new name."""
    return [change for change in changes if change.path in wanted_paths or change.old_path in wanted_paths]


def _path_breaches(check_set: CheckSet, change: Change) -> Iterator[Breach]:
    verb = "Deleting" if change.is_deleted else "Writing"
    at_new_path = paths.checks_forbidding(check_set, change.path)
    for path_check in at_new_path:
        yield Breach(path_check, change.path, 1, f"{verb} {change.path}")
    for path_check in paths.checks_forbidding(check_set, change.old_path):
        if path_check not in at_new_path:
            yield Breach(path_check, change.old_path, 1, f"Moving {change.old_path}")


def _check_content(check_set: CheckSet, root: str, change: Change) -> CheckResult:
    try:
        after = Version(change.path, change.after())
    except OSError as error:
        return content.unreadable(check_set, change.path, error)
    return content.check_added(check_set, root, partial(_scanned_before, check_set, change), after, CpuBudget())


def _scanned_before(check_set: CheckSet, change: Change) -> Version:
    """Return the old version, or an empty one if it lay where no scan reads it."""
    before = change.before()
    return before if paths.is_scanned(check_set, before.path) else Version(change.path, b"")
