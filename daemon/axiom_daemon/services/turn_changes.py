"""What an agent has changed in a checkout during its turn, by whatever means. It runs git, so use it in the pool."""

import threading
import time
from collections.abc import Iterable, Mapping

from axiom_daemon.checks import changes
from axiom_daemon.checks.change import Change
from axiom_daemon.enforcement.open_breaches import Mark
from axiom_daemon.git import head, history, moves, own_commits
from axiom_daemon.records import layout
from axiom_daemon.stamps import Stamp, is_touched_since, stamp_of
from axiom_shims.location import Location


def since(location: Location, mark: Mark, uncommitted: list[Change] | None = None) -> list[Change]:
    """Return the changes since a mark, committed or not, without those that git brought. Raises GitError.

    A caller that has listed the `uncommitted` changes spares git another scan of the checkout.
    """
    root = location.root
    if not location.git_dir:
        return []
    if uncommitted is None:
        uncommitted = changes.since(root)
    if moves.being_merged(location):
        return []
    found = [change for change in uncommitted if is_touched_since(root, change.path, mark.time)]
    if not moves.has_moved(location.git_dir, mark.position):
        return found
    committed = []
    for span in own_commits.made_since(root, location.git_dir, mark.position, mark.time):
        if not span.merged:
            committed += _still_committed(root, span)
    return committed + found


def _still_committed(root: str, span: own_commits.Span) -> list[Change]:
    """Return the changes in some commits, without those that a reset has taken back."""
    made = changes.since(root, span.base, changes.Target(commit=span.last))
    head_commit = head.commit_id(root)
    if span.last == head_commit or own_commits.branches_holding(root, span.last):
        return made
    return changes.touching(made, history.paths_between(root, span.base, head_commit, "."))


def paths_of(found: Iterable[Change]) -> list[str]:
    """Return the names that the changed files have and had. Records are no part of the work."""
    paths = {path for change in found for path in (change.path, change.old_path)}
    return sorted(path for path in paths if not path.startswith(f"{layout.FOLDER}/"))


def stamps_of(root: str, paths: Iterable[str]) -> dict[str, Stamp | None]:
    """Return the stamp of each of a checkout's files, by its full path."""
    return {f"{root}/{path}": stamp_of(f"{root}/{path}") for path in paths}


def not_seen(root: str, found: list[Change], seen: Mapping[str, Stamp | None]) -> list[Change]:
    """Leave out the changes to files that are as they were when `seen` was made by `stamps_of`."""
    now = stamps_of(root, (change.path for change in found))
    changed_since = {path for path, stamp in now.items() if path not in seen or seen[path] != stamp}
    return [change for change in found if f"{root}/{change.path}" in changed_since]


class Listing:
    """A checkout's uncommitted changes, listed once for all the threads that ask."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._changes: list[Change] | None = None
        self.seconds = 0.0
        """How long git took."""

    def __call__(self) -> list[Change]:
        """Return the changes. Raises GitError."""
        with self._lock:
            if self._changes is None:
                began = time.monotonic()
                self._changes = changes.since(self._root)
                self.seconds = time.monotonic() - began
            return self._changes
