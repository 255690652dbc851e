"""Checking a checkout's files: all of them, or what has changed."""

import math
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from axiom_client.errors import AxiomError
from axiom_daemon.checks.breaches import Breach, added, breaches_in, is_checked, path_breaches
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.result import CheckResult
from axiom_daemon.git import files as git_files
from axiom_daemon.records import layout
from axiom_daemon.records.reading import is_inside
from axiom_shims.location import Location

# Larger files are bundles or data.
_MAX_FILE_BYTES = 2 << 20
_OTHER_PEOPLES = ("node_modules", "vendor", "third_party", ".venv", "venv", ".git", "__pycache__")


class Change(NamedTuple):
    path: str
    before: Callable[[], bytes]
    after: Callable[[], bytes]


def _is_ours(path: str) -> bool:
    return not any(part in _OTHER_PEOPLES for part in path.split("/")[:-1])


def files_of(location: Location) -> list[str]:
    """Those that git tracks or would, without vendored code or Axiom's records."""
    root = location.root
    if location.git_dir:
        return sorted(filter(_is_ours, git_files.present(root, layout.FOLDER)))
    found = []
    for parent, folders, names_here in os.walk(root):
        folders[:] = [each for each in folders if each not in (*_OTHER_PEOPLES, layout.FOLDER)]
        found += [os.path.relpath(f"{parent}/{name}", root) for name in names_here]
    return sorted(found)


def content_of(root: str, path: str) -> bytes:
    """Nothing for a file that is gone, huge, or a link out of the checkout."""
    full = f"{root}/{path}"
    is_outside = os.path.islink(full) and not is_inside(root, os.path.realpath(full))
    if is_outside or not os.path.isfile(full) or os.path.getsize(full) > _MAX_FILE_BYTES:
        return b""
    try:
        return Path(full).read_bytes()
    except OSError as error:
        raise AxiomError(f"Could not read {full} ({error.strerror}), so the code was not checked.") from error


def check_tree(check_set: CheckSet, location: Location, seconds: float | None = None) -> CheckResult:
    """Check every file of the checkout, or as many as `seconds` allow."""
    if not check_set.checks:
        return CheckResult([], [])
    end = math.inf if seconds is None else time.monotonic() + seconds
    found: list[Breach] = []
    for path in files_of(location):
        if time.monotonic() > end:
            return CheckResult(found, [], is_complete=False)
        found += path_breaches(check_set, path)
        if is_checked(check_set, path):
            found += breaches_in(check_set, location.root, path, content_of(location.root, path))
    return CheckResult(found, [])


def changes(root: str, base: str = "HEAD", *, index: str | None = None) -> list[Change]:
    """List what differs from the commit `base`, following renames: in the given index file, or else in the working tree."""
    paths = git_files.changed_since(root, base, index)
    if index is None:
        paths += [git_files.ChangedPath(path, path) for path in git_files.untracked(root)]
    found = []
    for old, new in paths:
        if not _is_ours(new):
            continue
        before = partial(git_files.blob, root, f"{base}:{old}")
        after = partial(content_of, root, new) if index is None else partial(git_files.blob, root, f":0:{new}", index)
        found.append(Change(new, before, after))
    return found


def check_changes(check_set: CheckSet, root: str, changes: list[Change]) -> CheckResult:
    """Find the breaches that the changes add to their files."""
    found: list[Breach] = []
    for change in changes:
        found += path_breaches(check_set, change.path)
        if is_checked(check_set, change.path):
            found += added(check_set, root, change.path, change.before, change.after())
    return CheckResult(found, [])
