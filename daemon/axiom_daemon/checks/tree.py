"""Listing and checking all of a checkout's files."""

import math
import os
import time
from collections.abc import Iterator

from axiom_client.protocol.decisions import Problem
from axiom_client.text import counted
from axiom_daemon.checks import changes, content, disk, paths
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.git import files as git_files
from axiom_daemon.git import stored
from axiom_daemon.git.blobs import Blobs
from axiom_daemon.records import layout
from axiom_daemon.records.reading import printable_path
from axiom_shims.location import Location


def list_files(location: Location) -> list[str]:
    """List the files that git tracks or would track, without vendored code or Axiom's records."""
    return [printable_path(name) for name in _names(location) if not paths.is_vendored(name)]


def _names(location: Location) -> list[str]:
    if location.git_dir:
        return sorted(git_files.present(location.root, layout.FOLDER))
    skipped_folders = paths.VENDORED_FOLDERS | {layout.FOLDER}
    found = []
    for parent, folders, file_names in os.walk(location.root):
        folders[:] = [folder for folder in folders if folder not in skipped_folders]
        found += [os.path.relpath(f"{parent}/{name}", location.root) for name in file_names]
    return sorted(found)


def check_tree(check_set: CheckSet, location: Location, seconds: float | None = None) -> CheckResult:
    """Check every file of the checkout, or as many as `seconds` allow. Raises GitError."""
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    return combine([_check_forbidden_paths(check_set, location), *_check_each_file(check_set, location, deadline)])


def _check_forbidden_paths(check_set: CheckSet, location: Location) -> CheckResult:
    """Find the forbidden paths that have uncommitted changes. A file that is only there breaks nothing."""
    if not check_set.paths or not location.git_dir:
        return CheckResult([], [])
    return changes.check(CheckSet(check_set.paths), location.root, changes.since(location.root))


def _check_each_file(check_set: CheckSet, location: Location, deadline: float) -> Iterator[CheckResult]:
    if not check_set.checks:
        return
    names = [name for name in _names(location) if paths.is_scanned(check_set, printable_path(name))]
    left_out = _left_out(location, names)
    if left_out and stored.is_partial_clone(location.root):
        message = f"this partial clone's sparse checkout leaves {counted(len(left_out), 'file')} unchecked."
        yield CheckResult([], [Problem(min(left_out), None, message)])
        names = [name for name in names if name not in left_out]

    blobs = Blobs(location.root, list(left_out.values()), disk.MAX_BYTES)
    for name in names:
        if time.monotonic() > deadline:
            yield CheckResult([], [], is_complete=False)
            return
        path = printable_path(name)
        try:
            file_content = blobs.read(left_out[name]) if name in left_out else disk.read_to_check(location.root, name)
        except OSError as error:
            yield content.unreadable(check_set, path, error)
        else:
            yield content.check_content(check_set, location.root, path, file_content)


def _left_out(location: Location, names: list[str]) -> dict[str, str]:
    """Return the id of the content of each of the files that a sparse checkout keeps off the disk."""
    if not os.path.exists(f"{location.git_dir}/info/sparse-checkout"):
        return {}
    entries = stored.left_out(location.root, ".")
    absent = (name for name in names if name in entries and not os.path.lexists(f"{location.root}/{name}"))
    return {name: entries[name].blob for name in absent if not entries[name].is_link}
