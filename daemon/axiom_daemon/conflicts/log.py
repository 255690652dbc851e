"""A project's conflicts: what was found, what was reviewed, and the state of each in a checkout."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from axiom_client.protocol.decisions import Checked, ConflictInfo, ConflictState, Tally
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records import ids
from axiom_daemon.records.ruling import Ruling, conflict_id
from axiom_daemon.store import audit

RULES = "rules"
SEARCH = "search"
JUDGE = Actor("judge")
_ASKED = ""


class Finding(Struct, frozen=True, gc=False):
    """Somebody's claim that two revisions contradict each other. `a` and `b` are keys, the older first."""

    a: str
    b: str
    kind: str
    reason: str
    found_by: str

    @property
    def pair(self) -> tuple[str, str]:
        return self.a.partition(":")[0], self.b.partition(":")[0]

    @property
    def variant(self) -> str:
        """A rule's finding holds for those two revisions only. A reviewer's outlasts an edit, until the next review."""
        return f"{self.a} {self.b} {self.kind == DUPLICATE}" if self.found_by in (RULES, SEARCH) else "review"


def finding(one: DecisionRecord, other: DecisionRecord, kind: str, reason: str, found_by: str) -> Finding:
    older, newer = sorted((one, other), key=lambda held: held.age)
    return Finding(older.key, newer.key, kind, reason, found_by)


class ConflictLog:
    def __init__(self, project: Project) -> None:
        self.project, self.db = project, project.db
        self.checked: defaultdict[str, set[str]] = defaultdict(set)
        """For each checkout, the keys that the rules have compared with its other decisions."""
        reviews = self.db.run("SELECT key, reviewer FROM reviews WHERE project = ?", project.id)
        self.reviewed = {key for key, reviewer in reviews if reviewer != _ASKED}
        self.judged = {key for key, reviewer in reviews if reviewer == str(JUDGE)}
        self.asked = {key for key, reviewer in reviews if reviewer == _ASKED}
        """The keys that an agent or the judge has been asked to review."""
        self.offers: Counter[str] = Counter()
        self.version = 0
        """Rises with each change to the findings."""
        self._findings: dict[str, dict[str, Finding]] = {}
        self._involving: dict[str, tuple[str, ...]] = {}
        rows = self.db.each("SELECT finding FROM findings WHERE project = ? ORDER BY rowid", project.id)
        self._remember(msgspec.json.decode(row, type=Finding) for (row,) in rows)

    def add(self, findings: Iterable[Finding], actor: Actor) -> None:
        unique = {(conflict_id(*each.pair), each.variant): each for each in findings}
        new = {key: each for key, each in unique.items() if self._findings.get(key[0], {}).get(key[1]) != each}
        if not new:
            return
        with self.db.transaction():
            for (conflict, variant), each in new.items():
                row = (self.project.id, conflict, variant, msgspec.json.encode(each))
                self.db.run("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?)", *row)
                audit.record(self.db, self.project.id, "conflict.found", actor, conflict, **msgspec.to_builtins(each))
        self._remember(new.values())

    def withdraw(self, findings: list[Finding]) -> None:
        keys = [(conflict_id(*each.pair), each.variant) for each in findings]
        statement = "DELETE FROM findings WHERE project = ? AND conflict = ? AND variant = ?"
        self.db.run_many(statement, ((self.project.id, *key) for key in keys))
        for conflict, variant in keys:
            self._findings[conflict] = {k: each for k, each in self._findings[conflict].items() if k != variant}

    def mark_reviewed(self, held: DecisionRecord, reviewer: Actor, against: list[str]) -> None:
        with self.db.transaction():
            row = (self.project.id, held.key, str(reviewer), clock.now())
            self.db.run("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?)", *row)
            audit.record(
                self.db, self.project.id, "decision.reviewed", reviewer, held.id, key=held.key, conflicts=against
            )
        self.reviewed.add(held.key)
        self.judged.update([held.key] * (reviewer == JUDGE))

    def mark_asked(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self.asked:
            rows = ((self.project.id, key, _ASKED, clock.now()) for key in new)
            self.db.run_many("INSERT OR IGNORE INTO reviews VALUES (?, ?, ?, ?)", rows)
            self.asked |= new

    def findings(self, decision_id: str | None = None) -> list[Finding]:
        conflicts = self._findings if decision_id is None else self._involving.get(decision_id, ())
        return [each for conflict in conflicts for each in self._findings[conflict].values()]

    def how_checked(self, view: View, held: DecisionRecord) -> Checked:
        if held.key in self.reviewed:
            return "reviewed"
        is_waiting = held.key in self.asked or held.key not in self.checked[view.root]
        return "pending" if is_waiting and held.key in view.live else "rules only"

    def tally(self, view: View) -> Tally:
        unreviewed = {held.key for held in view.active.values()} - self.reviewed
        rules_only = len((unreviewed & self.checked[view.root]) - self.asked)
        return Tally(len(view.active) - len(unreviewed), rules_only, len(unreviewed) - rules_only)

    def conflicts(self, view: View, decision_id: str | None = None) -> list[ConflictInfo]:
        """Every conflict that this checkout has a side of, or those of one decision, in the order found."""
        return [each for each in self.links(view, decision_id) if each.kind != DUPLICATE]

    def duplicates(self, view: View, decision_id: str | None = None) -> list[ConflictInfo]:
        return [each for each in self.links(view, decision_id) if each.kind == DUPLICATE and each.state == "open"]

    def links(self, view: View, decision_id: str | None = None) -> list[ConflictInfo]:
        """Conflicts and duplicates, which are ruled on alike."""
        found = list(self._findings) if decision_id is None else self._involving.get(decision_id, ())
        pairs: dict[str, tuple[str, str] | None] = dict.fromkeys(found)
        for pair in (*((ruling.a, ruling.b) for ruling in view.rulings.values()), *view.replacements):
            if decision_id is None or decision_id in pair:
                pairs[conflict_id(*pair)] = pair
        return [info for conflict, pair in pairs.items() if (info := self._describe(view, conflict, pair))]

    def open_conflicts(self, view: View, decision_id: str | None = None) -> list[ConflictInfo]:
        return [conflict for conflict in self.conflicts(view, decision_id) if conflict.state == "open"]

    def find(self, view: View, prefix: str) -> ConflictInfo:
        """The conflict whose id starts with `prefix`. Raises AxiomError if there is none, or several."""
        conflicts = {conflict.id: conflict for conflict in self.links(view)}
        return conflicts[ids.complete(prefix, conflicts, "conflict", "`axiomctl conflicts --all` lists them.")]

    def _remember(self, findings: Iterable[Finding]) -> None:
        # Entries are replaced, not changed in place, because hooks read them from other threads.
        for each in findings:
            conflict = conflict_id(*each.pair)
            self.version += 1
            is_new = conflict not in self._findings
            self._findings[conflict] = self._findings.get(conflict, {}) | {each.variant: each}
            for decision_id in each.pair if is_new else ():
                self._involving[decision_id] = (*self._involving.get(decision_id, ()), conflict)

    def _describe(self, view: View, conflict: str, pair: tuple[str, str] | None) -> ConflictInfo | None:
        variants = self._findings.get(conflict, {})
        sides = [view.get(side) for side in pair or next((each.pair for each in variants.values()), ())]
        present = sorted(filter(None, sides), key=lambda held: held.age)
        if len(present) < 2 or not any(held.id in view.decisions for held in present):
            return None
        a, b = present
        ruling = view.rulings.get(conflict)
        keys = f"{a.key} {b.key}"
        claim = variants.get(f"{keys} False") or variants.get("review") or _replacement(view, a, b)
        claim = claim or variants.get(f"{keys} True") or _claim_from_ruling(a, b, ruling)
        if claim is None:
            return None
        state = _state(view, a, b, ruling)
        return ConflictInfo(
            id=conflict,
            a=a.id,
            b=b.id,
            a_title=a.decision.title,
            b_title=b.decision.title,
            state=state,
            reason=ruling.reason if ruling and ruling.is_disputed else claim.reason,
            kind=claim.kind,
            found_by=claim.found_by,
            winner=ruling.winner if ruling and state == "resolved" else None,
            note=ruling.note if ruling and state not in ("open", "moot") else "",
            elsewhere=view.worktree_of(a.id) or view.worktree_of(b.id),
        )


def _is_current(ruling: Ruling, a: DecisionRecord, b: DecisionRecord) -> bool:
    return {f"{ruling.a}:{ruling.a_revision}", f"{ruling.b}:{ruling.b_revision}"} == {a.key, b.key}


def _replacement(view: View, a: DecisionRecord, b: DecisionRecord) -> Finding | None:
    for old, new in ((a, b), (b, a)):
        if (old.id, new.id) in view.replacements:
            reason = f"{new.id} would replace {old.id}, a standing decision, and that takes a person's consent."
            return Finding(a.key, b.key, "supersede", reason, RULES)
    return None


def _claim_from_ruling(a: DecisionRecord, b: DecisionRecord, ruling: Ruling | None) -> Finding | None:
    """A conflict that only a teammate's machine found."""
    if ruling and (ruling.outcome == "keep" or _is_current(ruling, a, b)):
        return Finding(a.key, b.key, ruling.kind or "ruled", ruling.reason, "ruling")
    return None


def _state(view: View, a: DecisionRecord, b: DecisionRecord, ruling: Ruling | None) -> ConflictState:
    if ruling and ruling.outcome == "keep":
        return "resolved"
    standing = ruling.outcome if ruling and _is_current(ruling, a, b) else None
    if standing == "dismiss":
        return "dismissed"
    is_waiting = (a.id, b.id) in view.replacements or (b.id, a.id) in view.replacements
    if not is_waiting and not (a.key in view.live and b.key in view.live):
        return "moot"
    return "deferred" if standing == "defer" else "open"
