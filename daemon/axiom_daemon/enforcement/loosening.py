"""Telling whether a change to the record files loosens a required decision."""

from typing import NamedTuple

from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.projects.record import CatalogueRecord, DecisionRecord, Record, RulingRecord, is_protected
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.projects.view import View


class RecordChange(NamedTuple):
    name: str
    before: Record | None
    after: Record | None


def changes_between(before: Snapshot, after: Snapshot, root: str) -> list[RecordChange]:
    """Return each file whose record in force differs between two snapshots of a checkout."""
    old = before.checkouts[root].in_force
    new = after.checkouts[root].in_force
    if old is new:
        return []
    names = [name for name in old.keys() | new.keys() if old.get(name) != new.get(name)]
    return [RecordChange(name, old.get(name), new.get(name)) for name in sorted(names)]


def weakened_between(before: View, after: View) -> dict[str, list[str]]:
    """Return, for the id of each required decision that has changed or left, the ids of those that it had superseded."""
    weakened = {}
    for record in before.active.values():
        if record.is_required and _grounds(record.id, before) != _grounds(record.id, after):
            weakened[record.id] = [old.id for old in before.predecessors(record.id)]
    return weakened


def loosens(change: RecordChange, weakened: set[str], before: Snapshot, after: Snapshot, root: str) -> bool:
    """Say whether the change to one file has a part in loosening a required decision.

    `weakened` holds the ids that `weakened_between` gave, as far as they count.
    """
    view = before.views[root]
    for record in (change.before, change.after):
        if isinstance(record, DecisionRecord):
            if not weakened.isdisjoint((record.id, *record.decision.supersedes)):
                return True
        elif isinstance(record, RulingRecord):
            if _is_about_a_required_decision(record, view):
                return _ruling_in(change.before) != _ruling_in(change.after)
        elif isinstance(record, CatalogueRecord):
            forbidden_before = _required_keys(view, CheckBuilder(before.stances))
            return not forbidden_before <= _required_keys(view, CheckBuilder(after.stances))
        elif record and is_protected(record):
            return True
    return False


def _grounds(decision_id: str, view: View) -> set[str]:
    """Return the keys of the revisions that a decision's checks come from; none unless it is in force and required."""
    if decision_id not in view.active or not view.active[decision_id].is_required:
        return set()
    return {view.active[decision_id].key, *(old.key for old in view.replaced_by.get(decision_id, ()))}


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
