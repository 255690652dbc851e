"""What is in force in one checkout. Every surface takes a decision's status from here."""

from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from axiom_client.protocol.decisions import Problem, Status
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord, Record, SoulRecord
from axiom_daemon.records import ids, layout
from axiom_daemon.records.ruling import DISPUTED, Ruling, conflict_id
from axiom_daemon.records.scope import covers, stems


def latest_rulings(rulings: Iterable[Ruling]) -> dict[str, Ruling]:
    """The ruling that stands on each conflict. Two that were made in ignorance of each other, and differ, reopen it."""
    latest: dict[str, Ruling] = {}
    for ruling in sorted(rulings, key=lambda each: each.order):
        before = latest.get(conflict := conflict_id(ruling.a, ruling.b))
        is_disputed = (
            before is not None
            and before.round == ruling.round
            and (before.winner != ruling.winner or before.is_disputed)
        )
        reason = "Two branches ruled on this conflict differently."
        latest[conflict] = replace(ruling, outcome="undo", winner=DISPUTED, reason=reason) if is_disputed else ruling
    return latest


class View:
    """A snapshot. It does not change once the project has published it, so any thread may read it."""

    def __init__(
        self, root: str, records: Iterable[Record], rulings: dict[str, Ruling], problems: list[Problem]
    ) -> None:
        self.root, self.rulings, self.problems = root, rulings, list(problems)
        self.decisions: dict[str, DecisionRecord] = {}
        self.ruling_ids: frozenset[str] = frozenset()
        """Those of all the project's rulings, whether or not they still stand."""
        self.elsewhere: dict[str, tuple[DecisionRecord, str]] = {}
        """Decisions that are active in another worktree and absent here, each with that worktree's root."""
        self.lost_elsewhere: dict[str, DecisionRecord] = {}
        """Decisions of other worktrees that a ruling took out of force."""
        self.memories: dict[str, MemoryRecord] = {}
        self.soul: dict[str, str] = {}
        for record in records:
            first: Record = record
            if isinstance(record, DecisionRecord):
                first = self.decisions.setdefault(record.decision.id, record)
            elif isinstance(record, MemoryRecord):
                first = self.memories.setdefault(record.id, record)
            elif isinstance(record, SoulRecord):
                self.soul[record.name] = record.text
            if first is not record:
                message = f"its id, {record.id}, is also that of {first.name}. Remove the `id` line from the copy."
                self.problems.append(Problem(f"{layout.FOLDER}/{record.name}", None, message))
        self._overruled: dict[str, tuple[Status, str | None]] = {}
        self._apply_rulings()
        self._apply_supersedes()

    def _apply_rulings(self) -> None:
        for ruling in (ruling for ruling in self.rulings.values() if ruling.is_disputed):
            for side in filter(self.decisions.__contains__, (ruling.a, ruling.b)):  # Each branch marked its own loser.
                if self.decisions[side].decision.status in ("superseded", "rejected"):
                    self._overruled[side] = "active", None
        kept = [
            ruling for ruling in self.rulings.values() if ruling.outcome == "keep" and ruling.winner in self.decisions
        ]
        for ruling in kept:
            # After a reversal in another checkout, the winner's file here still has the first ruling's mark.
            own = self.decisions[ruling.winner].decision.status
            if own == "proposed" or (ruling.round > 1 and own in ("superseded", "rejected")):
                self._overruled[ruling.winner] = "active", None
        for ruling in kept:
            if ruling.loser in self.decisions:
                self._overrule(
                    ruling.loser,
                    loser_status(self.decisions[ruling.loser], self.decisions[ruling.winner]),
                    ruling.winner,
                )

    def _apply_supersedes(self) -> None:
        # Newest first, so that of two decisions that name each other, the newer stands.
        for held in sorted(
            (h for h in self.decisions.values() if h.decision.supersedes), key=lambda h: h.age, reverse=True
        ):
            if self.status(held.id) in ("proposed", "rejected"):
                continue
            for old in held.decision.supersedes:
                ruling = self.rulings.get(conflict_id(old, held.id))
                is_overruled = ruling and ruling.outcome != "defer" and ruling.winner != held.id
                if old in self.decisions and old != held.id and not is_overruled and self.lost_to(held.id) != old:
                    self._overrule(old, "superseded", held.id)

    def _overrule(self, loser: str, status: Status, winner: str) -> None:
        own = self.decisions[loser].decision.status
        self._overruled[loser] = status if own in ("active", "proposed") else own, winner

    def status(self, decision_id: str) -> Status:
        if overruled := self._overruled.get(decision_id):
            return overruled[0]
        if decision_id in self.decisions:
            return self.decisions[decision_id].decision.status
        return "active" if decision_id in self.elsewhere else "rejected"

    def lost_to(self, decision_id: str) -> str | None:
        return self._overruled.get(decision_id, ("active", None))[1]

    @cached_property
    def active(self) -> dict[str, DecisionRecord]:
        """The decisions that bind this checkout."""
        active = {key: held for key, held in self.decisions.items() if held.decision.status == "active"}
        for decision_id, (status, _) in self._overruled.items():
            if status == "active":
                active[decision_id] = self.decisions[decision_id]
            else:
                active.pop(decision_id, None)
        return active

    @cached_property
    def active_memories(self) -> dict[str, MemoryRecord]:
        """By key."""
        return {held.key: held for held in self.memories.values() if held.memory.status == "active"}

    @cached_property
    def live(self) -> dict[str, DecisionRecord]:
        """By key, the decisions that a new one could contradict: those active here or waiting in another worktree."""
        live = {held.key: held for held in self.active.values()}
        live.update((held.key, held) for held, _ in self.elsewhere.values())
        return live

    @cached_property
    def replacements(self) -> frozenset[tuple[str, str]]:
        """The ids, old then new, of each active decision that a proposed one asks to supersede."""
        proposed = (
            held for held in self.decisions.values() if held.decision.supersedes and self.status(held.id) == "proposed"
        )
        return frozenset((old, held.id) for held in proposed for old in held.decision.supersedes if old in self.active)

    @cached_property
    def replaced_by(self) -> dict[str, list[DecisionRecord]]:
        """For each decision that has superseded others, those others."""
        replaced: dict[str, list[DecisionRecord]] = {}
        for loser, (status, winner) in self._overruled.items():
            if winner and status == "superseded":
                replaced.setdefault(winner, []).append(self.decisions[loser])
        return replaced

    @cached_property
    def _by_folder(self) -> dict[str, list[DecisionRecord]]:
        by_folder: dict[str, list[DecisionRecord]] = {}
        for held in (held for held in self.active.values() if held.decision.paths):
            for name in {stem.rstrip("/").rpartition("/")[2] for stem in stems(held.decision.paths)}:
                by_folder.setdefault(name, []).append(held)
        return by_folder

    def scoped_to(self, path: str) -> list[DecisionRecord]:
        """The active decisions that have paths, and whose paths select this file."""
        nearby = {held.key: held for name in ("", *path.split("/")) for held in self._by_folder.get(name, ())}
        return [held for held in nearby.values() if covers(held.decision.paths, path)]

    @cached_property
    def by_key(self) -> dict[str, DecisionRecord]:
        return {held.key: held for held in self.decisions.values()} | self.live

    def get(self, decision_id: str) -> DecisionRecord | None:
        pending = self.elsewhere.get(decision_id)
        return self.decisions.get(decision_id) or (pending[0] if pending else self.lost_elsewhere.get(decision_id))

    def worktree_of(self, decision_id: str) -> str | None:
        """The other worktree that holds a decision which this checkout lacks."""
        return self.elsewhere[decision_id][1] if decision_id in self.elsewhere else None

    def find(self, prefix: str) -> DecisionRecord:
        """The decision whose id starts with `prefix`. Raises AxiomError if there is none, or several."""
        listing = "`axiomctl decisions --all` or the query_decisions tool lists them."
        held = self.get(prefix) or self.get(
            ids.complete(prefix, {*self.decisions, *self.elsewhere}, "decision", listing)
        )
        assert held is not None
        return held


def loser_status(loser: DecisionRecord, winner: DecisionRecord) -> Status:
    """A decision that gives way to a later one was superseded; one that fails against an earlier one was rejected."""
    is_replaced = loser.id in winner.decision.supersedes or loser.age < winner.age
    return "superseded" if is_replaced else "rejected"
