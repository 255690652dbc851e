"""When each must-run check's command last succeeded in a checkout, and what the files held then.

It goes by content and not by time, so a commit, a stash or another session changes nothing.
"""

from collections.abc import Collection, Iterable
from functools import cache

from msgspec import Struct

from axiom_daemon.checks import changes
from axiom_daemon.checks.change import Change, content_hash
from axiom_daemon.checks.check import Check
from axiom_daemon.git import files as git_files
from axiom_daemon.git import head
from axiom_daemon.records.ids import derived_id
from axiom_daemon.state_files import StateFile
from axiom_shims.location import Location


class _Run(Struct, frozen=True):
    commit: str = ""
    files: dict[str, str] = {}
    """A hash of each of the check's files that differed from the commit."""


class _Runs(Struct, frozen=True):
    """Each by the check's key."""

    succeeded: dict[str, _Run] = {}
    triggered_in: dict[str, str] = {}
    """The session that ran a command in the check's `after`."""


def _file_of(root: str) -> StateFile[_Runs]:
    return StateFile(f"policies/{derived_id(root)}.runs", _Runs, _Runs())


def forget(root: str) -> None:
    _file_of(root).delete()


def _hashes(changed: Iterable[Change], check: Check) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for change in changed:
        if change.old_path != change.path and check.applies_to(change.old_path):
            hashes.setdefault(change.old_path, "deleted")
        if check.applies_to(change.path):
            hashes[change.path] = content_hash(change)
    return hashes


def record(
    location: Location, session: str, satisfied: list[Check], triggered: list[Check], in_force: Collection[str]
) -> None:
    """Store that a call has satisfied some checks and made others due. Raises AxiomError.

    Only the checks whose keys are `in_force` are remembered.
    """
    commit = ""
    uncommitted = []
    if satisfied and location.git_dir:
        commit = head.commit_id(location.root)
        uncommitted = changes.since(location.root)
    new_runs = {check.key: _Run(commit, _hashes(uncommitted, check)) for check in satisfied}

    def updated(runs: _Runs) -> _Runs:
        succeeded = runs.succeeded | new_runs
        triggered_in = runs.triggered_in | dict.fromkeys((check.key for check in triggered), session)
        return _Runs(
            {key: run for key, run in succeeded.items() if key in in_force},
            {key: by for key, by in triggered_in.items() if key in in_force and key not in new_runs},
        )

    _file_of(location.root).update(updated, is_synced=False)


def forget_triggers(root: str, session: str) -> None:
    """Forget what a session's commands have made due. Raises AxiomError."""

    def updated(runs: _Runs) -> _Runs:
        return _Runs(runs.succeeded, {key: by for key, by in runs.triggered_in.items() if by != session})

    _file_of(root).update(updated, is_synced=False)


class RecordedRuns:
    """What has been recorded for one checkout, as one session finds it."""

    def __init__(self, location: Location, session: str) -> None:
        self._location = location
        self._session = session
        self._file = _file_of(location.root)
        self._changed_since = cache(self._list_changed_since)

    def is_triggered(self, check: Check) -> bool:
        return self._file.read().triggered_in.get(check.key) == self._session

    def changed_since_run(self, check: Check) -> Collection[str] | None:
        """Return the files that differ from when the check's command last succeeded, or None if it never has."""
        run = self._file.read().succeeded.get(check.key)
        changed = self._changed_since(run.commit) if run else None
        if run is None or changed is None:
            return None
        now = _hashes(changed, check)
        return {path for path in now.keys() | run.files.keys() if now.get(path) != run.files.get(path)}

    def _list_changed_since(self, commit: str) -> list[Change] | None:
        if not self._location.git_dir:
            return []
        if commit and not git_files.is_commit(self._location.root, commit):
            return None
        return changes.since(self._location.root, commit)
