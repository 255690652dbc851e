"""Claims that two decisions conflict, and the state that each conflict is in for a checkout."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from msgspec import Struct

from axiom_client.protocol.decisions import ConflictInfo, ConflictState
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.conflicts.shared_claims import is_cleared, standing_claims
from axiom_daemon.projects.record import DecisionRecord, by_age, id_in
from axiom_daemon.projects.view import View
from axiom_daemon.records import ids
from axiom_daemon.records.narrowing import includes
from axiom_daemon.records.ruling import Ruling, conflict_id

# What finds a conflict, when no reviewer does.
RULES = "rules"
SEARCH = "search"
REVIEW_VARIANT = "review"


class Finding(Struct, frozen=True, gc=False):
    """Somebody's claim that two revisions contradict each other. `a` and `b` are keys, the older first."""

    a: str
    b: str
    kind: str
    reason: str
    found_by: str

    @property
    def pair(self) -> tuple[str, str]:
        """The ids of the two decisions."""
        return id_in(self.a), id_in(self.b)

    @property
    def conflict(self) -> str:
        return conflict_id(*self.pair)

    @property
    def variant(self) -> str:
        """What tells it from the conflict's other findings.

        A rule's finding holds for those two revisions only. A reviewer's outlasts an edit, until the next review.
        """
        if self.found_by in (RULES, SEARCH):
            return _rule_variant(self.a, self.b, is_duplicate=self.kind == DUPLICATE)
        return REVIEW_VARIANT


def _rule_variant(a_key: str, b_key: str, *, is_duplicate: bool) -> str:
    return f"{a_key} {b_key} {is_duplicate}"


def finding(one: DecisionRecord, other: DecisionRecord, kind: str, reason: str, found_by: str) -> Finding:
    older, newer = sorted((one, other), key=by_age)
    return Finding(older.key, newer.key, kind, reason, found_by)


class FindingIndex:
    """Findings in memory, by conflict and by decision."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._by_conflict: dict[str, dict[str, Finding]] = {}
        self._conflicts_of: dict[str, tuple[str, ...]] = {}
        self._all_links: WeakKeyDictionary[View, list[ConflictInfo]] = WeakKeyDictionary()
        self.remember(findings)

    def remember(self, findings: Iterable[Finding]) -> None:
        self._all_links.clear()
        for found in findings:
            conflict = found.conflict
            if conflict not in self._by_conflict:
                self._by_conflict[conflict] = {}
                for decision_id in found.pair:
                    self._conflicts_of[decision_id] = (*self._conflicts_of.get(decision_id, ()), conflict)
            self._by_conflict[conflict][found.variant] = found

    def forget(self, findings: Iterable[Finding]) -> None:
        self._all_links.clear()
        for found in findings:
            self._by_conflict[found.conflict].pop(found.variant, None)

    def has(self, found: Finding) -> bool:
        return self._by_conflict.get(found.conflict, {}).get(found.variant) == found

    def findings(self, decision_id: str | None = None) -> list[Finding]:
        """Return all the findings, or those about one decision."""
        findings: list[Finding] = []
        for conflict in self._conflict_ids(decision_id):
            findings += self._by_conflict[conflict].values()
        return findings

    def links(self, view: View, decision_id: str | None = None) -> list[ConflictInfo]:
        """Return the conflicts and duplicates that a checkout has a side of, or one decision's, in the order found."""
        if decision_id is not None:
            return self._find_links(view, decision_id)
        if view not in self._all_links:
            self._all_links[view] = self._find_links(view, None)
        return list(self._all_links[view])

    def _find_links(self, view: View, decision_id: str | None) -> list[ConflictInfo]:
        pairs: dict[str, tuple[str, str]] = {}
        for conflict in self._conflict_ids(decision_id):
            for found in self._by_conflict[conflict].values():
                pairs[conflict] = found.pair
        # A ruling, a review file or a proposal to supersede makes a conflict too, even if this machine has no finding for it.
        ruled_pairs = [(ruling.a, ruling.b) for ruling in view.rulings.values()]
        for pair in (*ruled_pairs, *view.reviews.pairs(), *sorted(view.replacements)):
            if decision_id is None or decision_id in pair:
                pairs[conflict_id(*pair)] = pair
        links = (self._describe(view, conflict, pair) for conflict, pair in pairs.items())
        return [link for link in links if link]

    def conflicts(self, view: View, decision_id: str | None = None) -> list[ConflictInfo]:
        """Return the links that are conflicts, in any state."""
        return [link for link in self.links(view, decision_id) if link.kind != DUPLICATE]

    def open_conflicts(self, view: View, decision_id: str | None = None) -> list[ConflictInfo]:
        return [conflict for conflict in self.conflicts(view, decision_id) if conflict.state == "open"]

    def set_aside(self, view: View) -> list[ConflictInfo]:
        """Return the conflicts that an agent has deferred or cleared, and that no person has answered."""
        return [conflict for conflict in self.conflicts(view) if conflict.set_aside_by]

    def duplicates(self, view: View, decision_id: str | None = None) -> list[ConflictInfo]:
        """Return the links that are duplicates, and that nobody has ruled on."""
        return [link for link in self.links(view, decision_id) if link.kind == DUPLICATE and link.state == "open"]

    def find(self, view: View, prefix: str) -> ConflictInfo:
        """Return the link whose id starts with `prefix`. Raises AxiomError if there is none, or several."""
        links = {link.id: link for link in self.links(view)}
        return links[ids.complete(prefix, links, "conflict", "`axiomctl conflicts --all` lists them.")]

    def _conflict_ids(self, decision_id: str | None) -> Iterable[str]:
        if decision_id is None:
            return self._by_conflict
        return self._conflicts_of.get(decision_id, ())

    def _describe(self, view: View, conflict: str, pair: tuple[str, str]) -> ConflictInfo | None:
        one = view.get(pair[0])
        other = view.get(pair[1])
        if one is None or other is None or view.decisions.keys().isdisjoint(pair):
            return None
        a, b = sorted((one, other), key=by_age)
        ruling = view.rulings.get(conflict)
        claim = self._strongest_claim(view, conflict, a, b)
        if claim is None:
            return None
        review = _claim_from_review(view, a, b, self._by_conflict.get(conflict, {}).get(REVIEW_VARIANT))
        state = _state(view, a, b, ruling)
        if state == "cleared" and review:  # An agent may clear only what no reader has found.
            state = "open"
            claim = review
        is_current = ruling is not None and is_about_these_revisions(ruling, a, b)
        proposal = _proposed_side(view, a, b)
        return ConflictInfo(
            id=conflict,
            a=a.id,
            b=b.id,
            a_title=a.decision.title,
            b_title=b.decision.title,
            a_paths=a.decision.paths,
            b_paths=b.decision.paths,
            a_exceptions=a.decision.ruled_exceptions,
            b_exceptions=b.decision.ruled_exceptions,
            a_pack=a.pack,
            b_pack=b.pack,
            state=state,
            reason=_reason(claim, ruling, a, b),
            kind=claim.kind,
            found_by=claim.found_by,
            winner=ruling.winner if ruling and state == "resolved" else None,
            note=ruling.note if ruling and state not in ("open", "moot") else "",
            elsewhere=view.worktree_of(a.id) or view.worktree_of(b.id),
            exception=ruling.exception if ruling and ruling.state == "excepted" else None,
            amended=ruling.amended if ruling and ruling.amended and is_current else None,
            proposal=proposal,
            set_aside_by=ruling.agent if ruling and state in ("deferred", "cleared") else "",
            is_only_flagged=claim.found_by == RULES and not (review or proposal),
        )

    def _strongest_claim(self, view: View, conflict: str, a: DecisionRecord, b: DecisionRecord) -> Finding | None:
        variants = self._by_conflict.get(conflict, {})
        return (
            variants.get(_rule_variant(a.key, b.key, is_duplicate=False))
            or _claim_from_review(view, a, b, variants.get(REVIEW_VARIANT))
            or _claim_from_proposal(view, a, b)
            or variants.get(_rule_variant(a.key, b.key, is_duplicate=True))
            or _claim_from_ruling(a, b, view.rulings.get(conflict))
        )


def is_about_these_revisions(ruling: Ruling, a: DecisionRecord, b: DecisionRecord) -> bool:
    """Say whether neither decision has changed since the ruling on them."""
    ruled_keys = {f"{ruling.a}:{ruling.a_revision}", f"{ruling.b}:{ruling.b_revision}"}
    return ruled_keys == {a.key, b.key}


def _claim_from_review(view: View, a: DecisionRecord, b: DecisionRecord, stored: Finding | None) -> Finding | None:
    """Return the claim of a review on this machine or, failing that, of a review file."""
    if stored and not is_cleared(view, stored.a, stored.b):
        return stored
    if claims := standing_claims(view, conflict_id(a.id, b.id)):
        return Finding(a.key, b.key, "judged", claims[0].reason, claims[0].reviewer)
    return None


def _proposed_side(view: View, a: DecisionRecord, b: DecisionRecord) -> str | None:
    """Return the id of the side that is a proposal to supersede the other."""
    for old, new in ((a, b), (b, a)):
        if (old.id, new.id) in view.replacements:
            return new.id
    return None


def _claim_from_proposal(view: View, a: DecisionRecord, b: DecisionRecord) -> Finding | None:
    new_id = _proposed_side(view, a, b)
    if new_id is None:
        return None
    old_id = a.id if new_id == b.id else b.id
    reason = f"{new_id} would replace {old_id}, a standing decision, and that takes a person's consent."
    return Finding(a.key, b.key, "supersede", reason, RULES)


def _claim_from_ruling(a: DecisionRecord, b: DecisionRecord, ruling: Ruling | None) -> Finding | None:
    """Return the claim in a ruling on a conflict that only a teammate's machine found."""
    if ruling and (ruling.state in ("resolved", "excepted") or is_about_these_revisions(ruling, a, b)):
        return Finding(a.key, b.key, ruling.kind or "ruled", ruling.reason, "ruling")
    return None


def _state(view: View, a: DecisionRecord, b: DecisionRecord, ruling: Ruling | None) -> ConflictState:
    if ruling and ruling.outcome == "keep":
        return "resolved"
    ruled = _state_by_ruling(ruling, a, b)
    if ruled in ("dismissed", "amended"):
        return ruled
    if ruling and ruled == "excepted" and view.lost_to(ruling.other_side(ruling.exception)) == ruling.exception:
        return ruled
    are_both_live = a.key in view.live and b.key in view.live
    if not are_both_live and not _proposed_side(view, a, b):
        return "moot"
    return ruled


def _state_by_ruling(ruling: Ruling | None, a: DecisionRecord, b: DecisionRecord) -> ConflictState:
    """Return the state that a ruling still gives. An exception outlasts new words, and other rulings do not."""
    if ruling is None:
        return "open"
    if ruling.state == "excepted":
        return "open" if _has_outgrown(ruling, a, b) else "excepted"
    return ruling.state if is_about_these_revisions(ruling, a, b) else "open"


def _has_outgrown(ruling: Ruling, a: DecisionRecord, b: DecisionRecord) -> bool:
    """Say whether a decision now applies beyond the paths in which it was ruled to be an exception."""
    exception = a if ruling.exception == a.id else b
    return not includes(ruling.paths, exception.decision.paths)


def _reason(claim: Finding, ruling: Ruling | None, a: DecisionRecord, b: DecisionRecord) -> str:
    if ruling and ruling.is_disputed:
        return ruling.reason
    if ruling and ruling.state == "excepted" and _has_outgrown(ruling, a, b):
        paths = ", ".join(ruling.paths)
        return f"{ruling.exception} was ruled an exception only in {paths}, and now applies elsewhere too."
    return claim.reason
