"""Telling whether a change to the record files loosens a required decision."""

from collections.abc import Sequence
from typing import NamedTuple

from axiom_client.titles import RuledException
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.enforcement.lost_conflicts import lost_claims
from axiom_daemon.projects.record import (
    CatalogueRecord,
    DecisionRecord,
    Record,
    ReviewRecord,
    RulingRecord,
    id_in,
    is_protected,
)
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.projects.view import View
from axiom_daemon.records.narrowing import includes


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
    """Return, for the id of each required decision that has changed or left, the ids of those that it had superseded.

    For one that has a new or wider exception, they include that exception's.
    """
    weakened = {}
    for record in before.active.values():
        if not record.is_required:
            continue
        excepting = [exception.decision for exception in new_exceptions(record, after.active.get(record.id, record))]
        if excepting or _grounds(record.id, before) != _grounds(record.id, after):
            weakened[record.id] = excepting + [old.id for old in before.predecessors(record.id)]
    return weakened


def new_exceptions(old: DecisionRecord, new: DecisionRecord) -> list[RuledException]:
    """Return the exceptions to a decision that reach where none did before."""
    earlier = old.decision.ruled_exceptions
    return [
        exception
        for exception in new.decision.ruled_exceptions
        if not any(includes(known.paths, exception.paths) for known in earlier)
    ]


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
        elif isinstance(record, ReviewRecord):
            if _hides_a_conflict(record, view, after.views[root]):
                return True
        elif isinstance(record, CatalogueRecord):
            return _takes_a_package_away(view, CheckBuilder(before.stances), CheckBuilder(after.stances))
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


def _hides_a_conflict(record: ReviewRecord, before: View, after: View) -> bool:
    """Say whether a review that was changed had claimed, or now clears, a conflict that is no longer shown."""
    review = record.review
    if not review.conflicts and not review.clears:
        return False
    return any(id_in(review.key) in claim.pair for claim in lost_claims(before, after).values())


def _ruling_in(record: Record | None) -> object:
    """Return what a ruling says, which reformatting its file does not change."""
    return record.ruling if isinstance(record, RulingRecord) else None


def _takes_a_package_away(view: View, before: CheckBuilder, after: CheckBuilder) -> bool:
    """Say whether some required decision forbids less under the second builder's catalogue than under the first's."""
    for record in view.active.values():
        if record.is_required:
            checks_after = after.checks_of(record, view)
            if not all(is_kept(check, checks_after) for check in before.checks_of(record, view)):
                return True
    return False


def is_kept(check: CodeCheck, others: Sequence[CodeCheck]) -> bool:
    """Say whether other checks forbid all that a check does, leaving aside their decisions' paths and strength."""
    if check.kind in ("package", "import"):
        kept_keys: set[str] = set()
        for other in others:
            if other.kind in ("package", check.kind):  # A package's check also covers importing it.
                kept_keys.update(other.keys)
        return kept_keys.issuperset(check.keys)
    names = [other.name for other in others if other.kind == check.kind]
    if check.kind == "path":
        return any(includes((glob,), (check.name,)) for glob in names)
    return check.name in names
