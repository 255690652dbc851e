"""Finding what an agent's call did to the record files, where the guard could not see it beforehand.

A script on disk can write or delete anything. So the records are compared before and after each call. A new decision
is noted as the agent's, and a change that would loosen a required decision is refused: it does not count.
"""

import time
from typing import NamedTuple

import msgspec

from axiom_daemon import clock
from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.git import head, history
from axiom_daemon.projects.agent_edits import Author, Refusal
from axiom_daemon.projects.record import CatalogueRecord, DecisionRecord, Record, RulingRecord
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.store import authorship
from axiom_daemon.store.database import StoreError, reading
from axiom_shims.location import Location

# About 3 ms. In a larger project, an edit in place is found by the watcher.
_FILES_COMPARED_AFTER_A_CALL = 1000


class Baseline(NamedTuple):
    """How things stood when a call was let through."""

    snapshot: Snapshot
    reflog_sizes: dict[str, int]
    """By root, for the session's checkout and for the main one, whose uncommitted records bind it too."""
    taken_at: float


class _FileChange(NamedTuple):
    name: str
    before: Record | None
    after: Record | None


def baseline(enforcer: Enforcer, location: Location) -> Baseline:
    taken_at = time.monotonic()
    snapshot = enforcer.snapshot(location)
    reflog_sizes = {}
    for root in (location.root, location.project):
        if checkout := snapshot.checkouts.get(root):
            git_dir = checkout.location.git_dir
            reflog_sizes[root] = head.reflog_size(git_dir) if git_dir else 0
    return Baseline(snapshot, reflog_sizes, taken_at)


def account_for_call(enforcer: Enforcer, location: Location, session: str, before: Baseline) -> list[Refusal]:
    """Note what a session's finished call did to the records, and return the changes that are refused."""
    reader = enforcer.readers.of(location)
    after = reader.read(compare_up_to=_FILES_COMPARED_AFTER_A_CALL)
    if after is before.snapshot or reader.edits is None:
        return []
    permitted = reader.permitted_since(before.taken_at)
    authors: dict[str, Author] = {}
    refusals = []
    for root in before.reflog_sizes.keys() & after.checkouts.keys():
        changes = [change for change in _changes(before.snapshot, after, root) if change.name not in permitted]
        changes = _without_gits_own(changes, after.checkouts[root].location, before.reflog_sizes[root])
        if not changes:
            continue
        weakened = _weakened(enforcer, before.snapshot, after, root, session)
        for change in changes:
            if _loosens(change, weakened, before.snapshot, after, root):
                earlier = msgspec.json.encode(change.before).decode() if change.before else None
                refusals.append(Refusal(root, change.name, reader.stamp_of(root, change.name), earlier))
            elif author := _author_for(enforcer, change, after, session):
                authors[change.name] = author
    reader.edits.add(authors, refusals)
    return refusals


def _changes(before: Snapshot, after: Snapshot, root: str) -> list[_FileChange]:
    old = before.checkouts[root].in_force
    new = after.checkouts[root].in_force
    if old is new:
        return []
    names = [name for name in old.keys() | new.keys() if old.get(name) != new.get(name)]
    return [_FileChange(name, old.get(name), new.get(name)) for name in sorted(names)]


def _without_gits_own(changes: list[_FileChange], location: Location, reflog_size: int) -> list[_FileChange]:
    """Leave out what a switch, pull or merge brought: a decision follows branches as code does."""
    if not changes or not location.git_dir:
        return changes
    if head.is_merging(location.git_dir):
        return []
    if not head.has_moved_since(location.git_dir, reflog_size):
        return changes
    uncommitted = set(history.uncommitted_paths(location.root, layout.FOLDER))
    ever_committed = history.ever_committed_names(location.root, layout.FOLDER)
    return [
        change for change in changes if layout.shown(change.name) in uncommitted or change.name not in ever_committed
    ]


def _weakened(enforcer: Enforcer, before: Snapshot, after: Snapshot, root: str, session: str) -> set[str]:
    """Return the ids of the required decisions that have changed or left, and of the ones that those had superseded."""
    old_view = before.views[root]
    new_view = after.views[root]
    weakened = {}
    for record in old_view.active.values():
        if record.is_required and _grounds(record.id, old_view) != _grounds(record.id, new_view):
            weakened[record.id] = [old.id for old in old_view.replaced_by.get(record.id, ())]
    if weakened:
        for own_draft in enforcer.own_drafts(before.checkouts[root].location, before, session, weakened):
            del weakened[own_draft]
    return set(weakened).union(*weakened.values())


def _grounds(decision_id: str, view: View) -> set[str]:
    """Return the keys of the revisions that a decision's checks come from; none if it is not in force."""
    if decision_id not in view.active:
        return set()
    return {view.active[decision_id].key, *(old.key for old in view.replaced_by.get(decision_id, ()))}


def _loosens(change: _FileChange, weakened: set[str], before: Snapshot, after: Snapshot, root: str) -> bool:
    """Say whether the change to one file has a part in loosening a required decision."""
    view = before.views[root]
    for record in (change.before, change.after):
        if isinstance(record, DecisionRecord) and not weakened.isdisjoint((record.id, *record.decision.supersedes)):
            return True
        if isinstance(record, RulingRecord) and _is_about_a_required_decision(record, view):
            return _ruling_in(change.before) != _ruling_in(change.after)
        if isinstance(record, CatalogueRecord):
            forbidden_before = _required_keys(view, CheckBuilder(before.stances))
            return not forbidden_before <= _required_keys(view, CheckBuilder(after.stances))
    return False


def _is_about_a_required_decision(record: RulingRecord, view: View) -> bool:
    sides = (view.active.get(record.ruling.a), view.active.get(record.ruling.b))
    return any(side and side.is_required for side in sides)


def _ruling_in(record: Record | None) -> object:
    """Return what a ruling says, which reformatting its file does not change."""
    return record.ruling if isinstance(record, RulingRecord) else None


def _required_keys(view: View, builder: CheckBuilder) -> set[tuple[str, str]]:
    """Return the id of each required decision with the key of each package that it forbids."""
    keys: set[tuple[str, str]] = set()
    for record in view.active.values():
        if record.is_required:
            for check in builder.checks_of(record, view):
                keys.update((record.id, key) for key in check.keys)
    return keys


def _author_for(enforcer: Enforcer, change: _FileChange, after: Snapshot, session: str) -> Author | None:
    """Return the note that makes a new or changed decision the session's, or None if it needs none."""
    record = change.after
    if not isinstance(record, DecisionRecord) or after.author_of(record):
        return None
    if isinstance(change.before, DecisionRecord):
        if change.before.decision == record.decision:  # It was only reformatted.
            return None
        return Author(session, clock.now(), may_withdraw=False, digest=record.digest)
    if _was_recorded_through_axiom(enforcer, after, record):  # It has come back, as from a stash.
        return None
    # A person may have saved the file while the call ran, so the session gains no power over a required decision.
    return Author(session, clock.now(), may_withdraw=not record.is_required)


def _was_recorded_through_axiom(enforcer: Enforcer, snapshot: Snapshot, record: DecisionRecord) -> bool:
    """Say whether a request recorded this very revision. Its id alone could have been copied into any file."""
    try:
        with reading(enforcer.readers.database_path) as db:
            return authorship.recorded_key(db, snapshot.project_id, record.id) == record.key
    except StoreError:
        return False
