"""What is in force in one checkout. Every surface takes a decision's status from here."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from axiom_client.protocol.decisions import Problem, SourceLink, Status
from axiom_client.text import one_line
from axiom_client.titles import RuledException
from axiom_daemon.projects.record import (
    AcceptanceRecord,
    CatalogueRecord,
    CheckRecord,
    DecisionRecord,
    MemoryRecord,
    PackRulesRecord,
    PinRecord,
    Record,
    ReviewRecord,
    RulingRecord,
    SoulRecord,
    WaiverRecord,
    by_age,
)
from axiom_daemon.projects.reviews import SharedReviews
from axiom_daemon.records import ids, layout, pack
from axiom_daemon.records.narrowing import includes
from axiom_daemon.records.pack import Pin
from axiom_daemon.records.ruling import DISPUTED, Ruling, conflict_id
from axiom_daemon.records.scope import EVERYWHERE, folders_above, stems
from axiom_daemon.records.waiver import Waiver
from axiom_daemon.rulefiles.links import Wording, wording_of

_LOST = ("superseded", "rejected")

WithId = TypeVar("WithId", DecisionRecord, MemoryRecord)


class Pending(NamedTuple):
    """A decision that is active in another worktree, and absent from this one."""

    record: DecisionRecord
    root: str


class _Overruled(NamedTuple):
    """The status that a ruling or a later decision gives a decision, whatever its own file says."""

    status: Status
    winner: str | None = None


def latest_rulings(rulings: Iterable[Ruling]) -> dict[str, Ruling]:
    """Return the ruling that stands on each conflict. Two of one round that differ reopen the conflict."""
    latest: dict[str, Ruling] = {}
    for ruling in sorted(rulings, key=lambda ruling: ruling.order):
        conflict = conflict_id(ruling.a, ruling.b)
        before = latest.get(conflict)
        if before and before.round == ruling.round and (_differ(before, ruling) or before.is_disputed):
            reason = "Two branches ruled on this conflict differently."
            latest[conflict] = replace(ruling, outcome="undo", winner=DISPUTED, reason=reason)
        else:
            latest[conflict] = ruling
    return latest


def _differ(one: Ruling, other: Ruling) -> bool:
    return (one.winner, one.exception, one.paths) != (other.winner, other.exception, other.paths)


def _is_narrower(paths: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return includes(other, paths) and not includes(paths, other)


def only_proposes_to_replace(record: DecisionRecord) -> bool:
    """Say whether a decision can end only as rejected: superseded or retired, it would supersede what it names."""
    return record.decision.status == "proposed" and bool(record.decision.supersedes)


def loser_status(loser: DecisionRecord, winner: DecisionRecord) -> Status:
    """Return "superseded" for a decision that gives way to a later one, and "rejected" if to an earlier one."""
    if only_proposes_to_replace(loser):
        return "rejected"
    if loser.id in winner.decision.supersedes or loser.age < winner.age:
        return "superseded"
    return "rejected"


class View:
    """It does not change once its snapshot has been published, so any thread may read it."""

    def __init__(
        self,
        root: str,
        records: Iterable[Record],
        rulings: dict[str, Ruling],
        ruling_ids: frozenset[str],
        problems: list[Problem],
    ) -> None:
        self.root = root
        self.rulings = rulings
        """By conflict id, the rulings that stand."""
        self.ruling_ids = ruling_ids
        """The ids of all the project's rulings, whether or not they still stand."""
        self.problems = list(problems)
        self.decisions: dict[str, DecisionRecord] = {}
        """By id, whatever their status."""
        self.elsewhere: dict[str, Pending] = {}
        self.memories: dict[str, MemoryRecord] = {}
        self.soul: dict[str, str] = {}
        self.reviews = SharedReviews()
        self.checks: dict[str, CheckRecord] = {}
        """By id, whatever their decisions' status."""
        self.waivers: dict[str, WaiverRecord] = {}
        """By the file's name."""
        self.pins: dict[str, Pin] = {}
        """By the pack's name."""
        self.pack_rules: dict[str, str] = {}
        """The text of each pack's `rules.toml`, by the pack's name."""
        self._ruling_names: list[str] = []
        self._acceptance_ids: set[str] = set()
        self._catalogue: CatalogueRecord | None = None
        self._lost_elsewhere: dict[str, DecisionRecord] = {}
        self._overruled: dict[str, _Overruled] = {}
        for record in records:
            self._add(record)
        self._reopen_disputed_rulings()
        self._apply_rulings()
        self._apply_supersedes()
        self._inherit_enforcement()
        self._retire_the_unstated()
        self._apply_exceptions()
        self._note_orphans()

    @cached_property
    def binding_names(self) -> list[str]:
        """The files whose edit could loosen a required decision: its own, those that it superseded, and the like."""
        names = [*self._ruling_names, *self.waivers, *(record.name for record in self.checks.values())]
        for claims in self.reviews.claims.values():
            names += [claim.name for claim in claims]
        for record in self.active.values():
            if record.is_required:
                names.append(record.name)
                names += [old.name for old in self.predecessors(record.id)]
        return names

    def note_other_worktree(self, other: "View") -> None:
        """Take in the decisions that only another worktree has. Called before the view is published."""
        for decision_id in sorted(other.active.keys() - self.decisions.keys()):
            self.elsewhere.setdefault(decision_id, Pending(other.active[decision_id], other.root))
        for ruling in self.rulings.values():
            if ruling.outcome == "keep" and ruling.loser in other.decisions and not self.get(ruling.loser):
                self._lost_elsewhere[ruling.loser] = other.decisions[ruling.loser]

    def _add(self, record: Record) -> None:
        if isinstance(record, DecisionRecord):
            self._add_by_id(self.decisions, record)
        elif isinstance(record, ReviewRecord):
            self.reviews.add(record)
        elif isinstance(record, MemoryRecord):
            self._add_by_id(self.memories, record)
        elif isinstance(record, CheckRecord):
            self.checks[record.id if record.id not in self.checks else record.name] = record
        elif isinstance(record, WaiverRecord):
            self.waivers[record.name] = record
        elif isinstance(record, SoulRecord):
            self.soul[record.name] = record.text
        elif isinstance(record, CatalogueRecord):
            self._catalogue = record
        elif isinstance(record, RulingRecord):
            self._ruling_names.append(record.name)
        elif isinstance(record, AcceptanceRecord):
            self._acceptance_ids.add(record.id)
        elif isinstance(record, PinRecord):
            self.pins[pack.pack_of(record.name)] = record.pin
        elif isinstance(record, PackRulesRecord):
            self.pack_rules[pack.pack_of(record.name)] = record.text

    def _add_by_id(self, by_id: dict[str, WithId], record: WithId) -> None:
        """Keep the first record that has an id, or a pack's, so that no file of the project's can stand in for that."""
        kept = by_id.setdefault(record.id, record)
        if kept is record:
            return
        if record.pack and not kept.pack:
            by_id[record.id] = record
            kept, record = record, kept
        advice = "Remove one of the packs." if record.pack else "Remove the `id` line from the copy."
        message = f"its id, {record.id}, is also that of {kept.name}. {advice}"
        self.problems.append(Problem(layout.shown(record.name), None, message))

    def _note_orphans(self) -> None:
        """Report each check whose decision is not here, since a mistyped id would switch it off in silence."""
        for record in self.checks.values():
            if record.definition.decision not in self.decisions:
                message = f"there is no decision `{one_line(record.definition.decision, 70)}`. Mend the id, or delete the file."
                self.problems.append(Problem(layout.shown(record.name), None, message))

    @cached_property
    def newest_first(self) -> list[DecisionRecord]:
        """The decisions of `by_key`."""
        return sorted(self.by_key.values(), key=by_age, reverse=True)

    @cached_property
    def checks_by_decision(self) -> dict[str, list[CheckRecord]]:
        by_decision: dict[str, list[CheckRecord]] = {}
        for _, record in sorted(self.checks.items()):
            by_decision.setdefault(record.definition.decision, []).append(record)
        return by_decision

    @cached_property
    def waivers_by_decision(self) -> dict[str, tuple[Waiver, ...]]:
        """Those that have expired are here too."""
        by_decision: dict[str, tuple[Waiver, ...]] = {}
        for _, record in sorted(self.waivers.items()):
            by_decision[record.waiver.decision] = (*by_decision.get(record.waiver.decision, ()), record.waiver)
        return by_decision

    def find_check(self, prefix: str) -> CheckRecord:
        """Return the check whose id starts with `prefix`. Raises AxiomError if there is none, or several."""
        return self.checks[ids.complete(prefix, self.checks, "check", "`axiomctl checks list` lists them.")]

    def _reopen_disputed_rulings(self) -> None:
        """Put both sides back in force where two branches each marked their own loser."""
        for ruling in self.rulings.values():
            if not ruling.is_disputed:
                continue
            for side in (ruling.a, ruling.b):
                if side in self.decisions and self.decisions[side].decision.status in _LOST:
                    self._overruled[side] = _Overruled("active")

    def _apply_rulings(self) -> None:
        kept = [
            ruling for ruling in self.rulings.values() if ruling.outcome == "keep" and ruling.winner in self.decisions
        ]
        for ruling in kept:
            # After a reversal in another checkout, the winner's file here still has the first ruling's mark.
            status_in_file = self.decisions[ruling.winner].decision.status
            if status_in_file == "proposed" or (ruling.round > 1 and status_in_file in _LOST):
                self._overruled[ruling.winner] = _Overruled("active")
        for ruling in kept:
            if loser := self.decisions.get(ruling.loser):
                self._overrule(loser, loser_status(loser, self.decisions[ruling.winner]), ruling.winner)

    def _apply_supersedes(self) -> None:
        superseding = [record for record in self.decisions.values() if record.decision.supersedes]
        # Newest first, so that of two decisions that name each other, the newer stands.
        for record in sorted(superseding, key=by_age, reverse=True):
            if self.status(record.id) in ("proposed", "rejected"):
                continue
            for old_id in record.decision.supersedes:
                if self._supersedes(record.id, old_id):
                    self._overrule(self.decisions[old_id], "superseded", record.id)

    def _supersedes(self, new_id: str, old_id: str) -> bool:
        """Say whether one decision's claim to supersede another holds."""
        if old_id not in self.decisions or old_id == new_id or self.lost_to(new_id) == old_id:
            return False
        if self.decisions[old_id].pack != self.decisions[new_id].pack:
            return False
        ruling = self.rulings.get(conflict_id(old_id, new_id))
        return ruling is None or ruling.outcome == "defer" or ruling.winner == new_id

    def _inherit_enforcement(self) -> None:
        """Make required each decision that supersedes a required one and states no enforcement. Its revision stays."""
        heirs: dict[str, list[str]] = {}
        for old_id, overruled in self._overruled.items():
            if overruled.winner and overruled.status == "superseded":
                heirs[old_id] = [overruled.winner]
        for record in self.decisions.values():
            for old_id in record.decision.supersedes:
                heirs.setdefault(old_id, []).append(record.id)
        waiting = [old_id for old_id in heirs if self.passes_on_required(old_id)]
        while waiting:
            for heir_id in heirs.get(waiting.pop(), ()):
                heir = self.decisions[heir_id]
                if heir.states_enforcement or heir.is_required:
                    continue
                self.decisions[heir_id] = replace(heir, decision=replace(heir.decision, enforcement="required"))
                if self.passes_on_required(heir_id):
                    waiting.append(heir_id)

    def _retire_the_unstated(self) -> None:
        """Take out of force each decision whose rule has left its file. Its own file stays as it is."""
        for record in self.decisions.values():
            if record.source_state == "removed" and self.status(record.id) == "active":
                self._overruled[record.id] = _Overruled("retired")

    def _apply_exceptions(self) -> None:
        """Tell each decision where it does not apply, while its exception is in force. Its revision stays."""
        for ruling in self.rulings.values():
            if ruling.state != "excepted":
                continue
            exception = self.decisions.get(ruling.exception)
            general = self.decisions.get(ruling.other_side(ruling.exception))
            if exception is None or general is None or self.status(exception.id) != "active":
                continue
            if exception.pack and _is_narrower(ruling.paths, exception.decision.paths):
                # A pack's file cannot be given the ruling's paths, as one of the project's is.
                exception = replace(exception, decision=replace(exception.decision, paths=ruling.paths))
                self.decisions[exception.id] = exception
            paths_now = exception.decision.paths or EVERYWHERE
            paths = ruling.excepted_paths(paths_now)
            if paths and general.pack and includes(paths, general.decision.paths):  # It has nothing left to apply to.
                self._overrule(general, "rejected", exception.id)
            elif paths:
                exceptions = (*general.decision.ruled_exceptions, RuledException(exception.id, paths))
                decision = replace(general.decision, ruled_exceptions=exceptions)
                self.decisions[general.id] = replace(general, decision=decision)

    def passes_on_required(self, decision_id: str) -> bool:
        """Say whether a decision is required, and is in force or left it only by being superseded."""
        record = self.get(decision_id)
        return record is not None and record.is_required and self.status(decision_id) in ("active", "superseded")

    def predecessors(self, decision_id: str) -> list[DecisionRecord]:
        """Return the decisions that this one superseded, those that they superseded, and so on."""
        found: dict[str, DecisionRecord] = {}
        waiting = [decision_id]
        while waiting:
            for old in self.replaced_by.get(waiting.pop(), ()):
                if old.id not in found:
                    found[old.id] = old
                    waiting.append(old.id)
        return list(found.values())

    def _overrule(self, loser: DecisionRecord, status: Status, winner: str) -> None:
        if loser.decision.status not in ("active", "proposed"):
            status = loser.decision.status
        elif only_proposes_to_replace(loser) and self.status(loser.id) != "active":
            status = "rejected"
        self._overruled[loser.id] = _Overruled(status, winner)

    def status(self, decision_id: str) -> Status:
        """Return a decision's status here, after rulings and later decisions."""
        if decision_id in self._overruled:
            return self._overruled[decision_id].status
        if decision_id in self.decisions:
            return self.decisions[decision_id].decision.status
        if decision_id in self.elsewhere:
            return "active"
        return "rejected"

    def lost_to(self, decision_id: str) -> str | None:
        """Return the id of the decision that superseded this one, or was kept over it."""
        overruled = self._overruled.get(decision_id)
        return overruled.winner if overruled else None

    @cached_property
    def active(self) -> dict[str, DecisionRecord]:
        """By id, the decisions that bind this checkout."""
        active = {
            decision_id: record for decision_id, record in self.decisions.items() if record.decision.status == "active"
        }
        for decision_id, overruled in self._overruled.items():
            if overruled.status == "active":
                active[decision_id] = self.decisions[decision_id]
            else:
                active.pop(decision_id, None)
        return active

    @cached_property
    def active_by_key(self) -> dict[str, DecisionRecord]:
        if not self.elsewhere:
            return self.live
        return {record.key: record for record in self.active.values()}

    @cached_property
    def required_by_source(self) -> dict[str, list[DecisionRecord]]:
        """The required decisions in force that a file states, by that file."""
        by_file: dict[str, list[DecisionRecord]] = {}
        for record in self.active.values():
            if record.is_required and record.source_file:
                by_file.setdefault(record.source_file, []).append(record)
        return by_file

    def has_rule(self, link: SourceLink | None) -> bool:
        """Say whether a decision of any status stands for a sentence of a rule file."""
        return link is not None and (link.file, wording_of(link.text, link.under)) in self._linked_sentences

    @cached_property
    def _linked_sentences(self) -> set[tuple[str, Wording]]:
        places = [record.source_change or record.decision.stated_in for record in self.decisions.values()]
        return {(place.file, wording_of(place.text, place.under)) for place in places if place}

    @cached_property
    def reworded(self) -> list[DecisionRecord]:
        """The decisions in force whose source now says something else, oldest first."""
        return sorted((record for record in self.active.values() if record.source_state == "reworded"), key=by_age)

    @cached_property
    def active_memories(self) -> dict[str, MemoryRecord]:
        """By key, the memories that have not been retired."""
        return {record.key: record for record in self.memories.values() if record.memory.status == "active"}

    @cached_property
    def live(self) -> dict[str, DecisionRecord]:
        """By key, the decisions that a new one could contradict: those active here or pending in another worktree."""
        live = {record.key: record for record in self.active.values()}
        for pending in self.elsewhere.values():
            live[pending.record.key] = pending.record
        return live

    @cached_property
    def by_key(self) -> dict[str, DecisionRecord]:
        """By key, this checkout's decisions of any status, and those pending in another worktree."""
        return {record.key: record for record in self.decisions.values()} | self.live

    @cached_property
    def replacements(self) -> frozenset[tuple[str, str]]:
        """The ids, old then new, of each active decision that a proposed one asks to supersede."""
        pairs: set[tuple[str, str]] = set()
        for record in self.decisions.values():
            if record.decision.supersedes and self.status(record.id) == "proposed":
                pairs.update((old_id, record.id) for old_id in record.decision.supersedes if old_id in self.active)
        return frozenset(pairs)

    @cached_property
    def replaced_by(self) -> dict[str, list[DecisionRecord]]:
        """By the id of each decision that has superseded others, those others."""
        replaced: dict[str, list[DecisionRecord]] = {}
        for loser_id, overruled in self._overruled.items():
            if overruled.winner and overruled.status == "superseded":
                replaced.setdefault(overruled.winner, []).append(self.decisions[loser_id])
        return replaced

    @cached_property
    def _by_folder(self) -> dict[str, list[DecisionRecord]]:
        """The active decisions that have paths, by the last folder that each path names before a wildcard."""
        by_folder: dict[str, list[DecisionRecord]] = {}
        for record in self.active.values():
            if not record.decision.paths:
                continue
            folders = {stem.rstrip("/").rpartition("/")[2] for stem in stems(record.decision.paths)}
            for folder in folders:
                by_folder.setdefault(folder, []).append(record)
        return by_folder

    @cached_property
    def _by_area(self) -> dict[str, list[DecisionRecord]]:
        """The active decisions that have paths, under each folder that one of their paths lies in."""
        by_area: dict[str, list[DecisionRecord]] = {}
        for record in self.active.values():
            for area in {area for stem in stems(record.decision.paths) for area in folders_above(stem)}:
                by_area.setdefault(area, []).append(record)
        return by_area

    def in_area_of(self, path: str, most: int) -> list[DecisionRecord]:
        """Return the active decisions under the widest folder above a file that has at most `most`."""
        for area in folders_above(path):
            records = self._by_area.get(area, [])
            if len(records) <= most:
                return records
        return []

    def scoped_to(self, path: str) -> list[DecisionRecord]:
        """Return the active decisions that have paths, and that bind this file."""
        nearby = {}
        for folder in ("", *path.split("/")):
            for record in self._by_folder.get(folder, ()):
                nearby[record.key] = record
        return [record for record in nearby.values() if record.binds(path)]

    def get(self, decision_id: str) -> DecisionRecord | None:
        """Return a decision of this checkout or of another worktree."""
        if decision_id in self.decisions:
            return self.decisions[decision_id]
        if decision_id in self.elsewhere:
            return self.elsewhere[decision_id].record
        return self._lost_elsewhere.get(decision_id)

    def find(self, prefix: str) -> DecisionRecord:
        """Return the decision whose id starts with `prefix`. Raises AxiomError if there is none, or several."""
        if record := self.get(prefix):
            return record
        listing = "`axiomctl decisions --all` or the query_decisions tool lists them."
        return self.find(ids.complete(prefix, {*self.decisions, *self.elsewhere}, "decision", listing))

    def has_id_starting(self, prefix: str) -> bool:
        """Say whether the id of some decision or check starts with `prefix`."""
        return any(ids.starting_with(prefix, known) for known in (self.decisions, self.elsewhere, self.checks))

    def has_record(self, record_id: str) -> bool:
        """Say whether a record of any kind has this id."""
        if (
            self.get(record_id)
            or self.reviews.has_any_of(record_id)
            or (self._catalogue and self._catalogue.id == record_id)
        ):
            return True
        waiver_ids = [record.id for record in self.waivers.values()]
        kinds = (self.ruling_ids, self._acceptance_ids, self.memories, self.soul, self.checks, waiver_ids)
        return any(record_id in known for known in kinds)

    def worktree_of(self, decision_id: str) -> str | None:
        """Return the other worktree that holds a decision which this checkout lacks."""
        pending = self.elsewhere.get(decision_id)
        return pending.root if pending else None
