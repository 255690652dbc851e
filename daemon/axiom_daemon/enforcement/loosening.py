"""Telling whether a change to the record files loosens a required decision."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from axiom_client.titles import RuledException
from axiom_daemon.checks import languages
from axiom_daemon.checks.check import Check, extensions_named_by
from axiom_daemon.checks.conditions import Condition, ForbiddenPath, ImportBoundary, Package, Regex, Syntax
from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.enforcement.lost_conflicts import lost_claims
from axiom_daemon.projects.record import (
    CatalogueRecord,
    CheckRecord,
    DecisionRecord,
    Record,
    ReviewRecord,
    RulingRecord,
    WaiverRecord,
    id_in,
    is_protected,
)
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.projects.view import View
from axiom_daemon.records import pack
from axiom_daemon.records.narrowing import includes


class RecordChange(NamedTuple):
    name: str
    before: Record | None
    after: Record | None

    @property
    def removed_from(self) -> str:
        """The file that a decision's rule has left, if that is all that has changed."""
        if not isinstance(self.before, DecisionRecord) or not isinstance(self.after, DecisionRecord):
            return ""
        is_removal = self.before.digest == self.after.digest and self.after.source_state == "removed"
        return self.before.source_file if is_removal else ""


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
    """Say whether the change to one file has a part in loosening a required decision, or is in a pack.

    `weakened` holds the ids that `weakened_between` gave, and the weakened checks' files, as far as they count.
    """
    view = before.views[root]
    if pack.pack_of(change.name) or _takes_a_required_id(change, view, after.checkouts[root].in_force):
        return True
    for record in (change.before, change.after):
        if isinstance(record, CheckRecord):
            return change.name in weakened
        if isinstance(record, WaiverRecord):
            return change.after is not None and _waiver_in(change.after) != _waiver_in(change.before)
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


def _takes_a_required_id(change: RecordChange, view: View, files: Container[str]) -> bool:
    """Say whether a second file has come to claim a required decision's id. Either could be the one that is read."""
    if not isinstance(change.after, DecisionRecord):
        return False
    holder = view.active.get(change.after.id)
    return holder is not None and holder.is_required and holder.name != change.name and holder.name in files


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


def _waiver_in(record: Record | None) -> object:
    return record.waiver if isinstance(record, WaiverRecord) else None


def _takes_a_package_away(view: View, before: CheckBuilder, after: CheckBuilder) -> bool:
    """Say whether some required decision forbids less under the second builder's catalogue than under the first's."""
    for record in view.active.values():
        if record.is_required:
            checks_after = after.checks_of(record, view)
            if not all(is_kept(check, checks_after) for check in before.checks_of(record, view)):
                return True
    return False


def is_kept(check: Check, others: Sequence[Check]) -> bool:
    """Say whether other checks forbid all that a check does, leaving aside their decisions' paths and strength."""
    as_wide = [other for other in others if includes(other.own_paths, check.own_paths)]
    condition = check.condition
    if isinstance(condition, Package) and not any("*" in name for name in condition.never):
        kept_keys: set[str] = set()
        for other in as_wide:
            if check.is_about_imports_only or not other.is_about_imports_only:
                kept_keys.update(other.keys)
        return kept_keys.issuperset(check.keys)
    old_paths = (*check.own_paths, *check.paths)
    return any(
        _is_as_strict(other.condition, condition)
        and _reads_the_same_files(other.condition, (*other.own_paths, *other.paths), condition, old_paths)
        for other in as_wide
    )


def _reads_the_same_files(
    new: Condition, new_paths: tuple[str, ...], old: Condition, old_paths: tuple[str, ...]
) -> bool:
    """Say whether a check whose paths are as wide still reads every file that it did. Some kinds may not."""
    if isinstance(old, ImportBoundary):  # With no paths, it does not bind the code that it fences off.
        return bool(new_paths) or (not old_paths and new == old)
    dropped = [f"file.{extension}" for extension in extensions_named_by(old_paths) - extensions_named_by(new_paths)]
    if isinstance(old, Regex) and not old.places:
        return not any(map(languages.is_prose, dropped))
    if isinstance(old, Syntax):
        return all(languages.grammar_of(name) in ("", *old.grammars) for name in dropped)
    return True


def _is_as_strict(new: Condition, old: Condition) -> bool:
    """Say whether a condition surely forbids all that another does. A pattern that was rewritten may not."""
    if type(new) is not type(old):
        return False
    for field in old.__struct_fields__:
        new_value = getattr(new, field)
        old_value = getattr(old, field)
        if new_value == old_value:
            continue
        if isinstance(old, ForbiddenPath) and field.startswith("never"):
            is_kept_here = not old_value or (bool(new_value) and includes(new_value, old_value))
        elif field == "never_with":  # What it gains is taken from the check's own side.
            is_kept_here = not old_value
        elif not isinstance(old_value, tuple) or any(item.startswith("!") for item in (*old_value, *new_value)):
            is_kept_here = False
        elif field.startswith("never") or field in ("must", "before", "grammars"):
            is_kept_here = set(new_value) >= set(old_value)
        else:
            is_kept_here = field.startswith("unless") and set(new_value) <= set(old_value)
        if not is_kept_here:
            return False
    return True


def weakens_a_check(change: RecordChange, before: View) -> bool:
    """Say whether a change to a check's file leaves a decision in force with less than it had."""
    old = change.before
    if not isinstance(old, CheckRecord) or old.is_for_a_reader or old.definition.decision not in before.active:
        return False
    if not isinstance(change.after, CheckRecord):
        return True
    was = old.definition
    now = change.after.definition
    if now.decision != was.decision or not includes(now.paths, was.paths):
        return True
    scope = before.active[was.decision].decision.paths
    reads_as_much = _reads_the_same_files(now.condition, (*now.paths, *scope), was.condition, (*was.paths, *scope))
    return not (reads_as_much and _is_as_strict(now.condition, was.condition))
