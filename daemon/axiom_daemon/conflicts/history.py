"""How decisions are linked over time, and plans that repeat the past."""

from collections.abc import Iterator

from axiom_client.protocol.decision_requests import Edge, EdgeKind
from axiom_client.text import one_line
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.conflicts.plans import Plan
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.projects.record import DecisionRecord, by_age
from axiom_daemon.projects.view import View

_BOTH_HOLD = ("dismissed", "excepted", "amended")

_MOST_RELATED = 5
_MOST_IN_A_LINEAGE = 200
_RESEMBLING_COSINE = 0.5


def edges(conflict_log: ConflictLog, rules: ConflictRules, view: View, record: DecisionRecord) -> list[Edge]:
    """Return a decision's links: those recorded or found, and then a few to decisions with the same technology."""
    direct = list(_direct_edges(conflict_log, view, record))
    linked_ids = {record.id} | {edge.id for edge in direct}
    terms = [("chosen", technology.name) for technology in rules.learn(record).chosen]
    related = [other for other in rules.having(terms, view.live) if other.id not in linked_ids]
    return direct + [
        Edge("relates-to", other.id, other.decision.title_with_scope(200)) for other in related[:_MOST_RELATED]
    ]


def _direct_edges(conflict_log: ConflictLog, view: View, record: DecisionRecord) -> Iterator[Edge]:
    supersedes = record.decision.supersedes
    for old_id in supersedes:
        yield _edge_to(view, "supersedes", old_id)
    if winner_id := view.lost_to(record.id):
        yield _edge_to(view, "superseded-by", winner_id)
    for link in conflict_log.links(view, record.id):
        other_id = link.a if link.b == record.id else link.b
        if link.winner == record.id and other_id not in supersedes and view.status(other_id) == "superseded":
            yield _edge_to(view, "supersedes", other_id)
        if link.state in _BOTH_HOLD:
            yield _edge_to(view, "relates-to", other_id)
        elif link.kind == DUPLICATE:
            yield _edge_to(view, "duplicates", other_id)
        elif link.kind != "supersede":
            yield _edge_to(view, "contradicts", other_id)


def _edge_to(view: View, kind: EdgeKind, decision_id: str) -> Edge:
    record = view.get(decision_id)
    title = record.decision.title_with_scope(200) if record else "(not in this checkout)"
    return Edge(kind, decision_id, title)


def lineage(conflict_log: ConflictLog, view: View, seeds: list[DecisionRecord]) -> list[DecisionRecord]:
    """Return these decisions with all that they replaced, gave way to or clashed with, oldest first."""
    found = {record.id: record for record in seeds}
    waiting = list(seeds)
    while waiting and len(found) < _MOST_IN_A_LINEAGE:
        for edge in _direct_edges(conflict_log, view, waiting.pop()):
            if edge.kind == "relates-to" or edge.id in found:
                continue
            if other := view.get(edge.id):
                found[edge.id] = other
                waiting.append(other)
    return sorted(found.values(), key=by_age)


def plan_warnings(
    rules: ConflictRules,
    view: View,
    plan: str,
    nearest: list[tuple[DecisionRecord, float]],
    found: list[DecisionRecord],
) -> list[str]:
    """Return a line for each thing in the plan that the project has rejected or left behind.

    `found` is what a search for the plan gave, best first. `nearest` is its results by meaning, with their cosines.
    """
    planned = Plan(plan, rules, view)
    return [*_rejection_warnings(rules, view, planned), *_resemblance_warnings(view, planned, nearest, found)]


def _rejection_warnings(rules: ConflictRules, view: View, plan: Plan) -> Iterator[str]:
    """Yield a warning for each live decision that rejected something that the plan adopts."""
    terms = [("rejected", technology.name) for technology in plan.stance.chosen]
    terms += [("refused", root) for root in plan.stance.topic]
    for record in rules.having(terms, view.live):
        for rejection in rules.learn(record).rejected:
            if plan.revives(record, rejection):
                why = f" Why: {one_line(rejection.why, 200)}" if rejection.why else ""
                yield f"WARNING: {_cite(record)} rejected {one_line(rejection.name, 80)}.{why}"
                break


def _resemblance_warnings(
    view: View, plan: Plan, nearest: list[tuple[DecisionRecord, float]], found: list[DecisionRecord]
) -> Iterator[str]:
    """Yield a warning for each superseded or rejected decision that the plan resembles."""
    for record in found:
        status = view.status(record.id)
        if status not in ("superseded", "rejected"):
            continue
        winner_id = view.lost_to(record.id)
        winner = view.get(winner_id) if winner_id else None
        if plan.repeats(record, winner, is_nearest_in_meaning=_is_nearest_in_meaning(record, nearest)):
            instead = f" in favour of {_cite(winner)}" if winner else ""
            yield f"WARNING: this resembles {_cite(record)}, {status}{instead}."


def _is_nearest_in_meaning(record: DecisionRecord, nearest: list[tuple[DecisionRecord, float]]) -> bool:
    if not nearest:
        return False
    closest, cosine = nearest[0]
    return closest.key == record.key and cosine >= _RESEMBLING_COSINE


def _cite(record: DecisionRecord) -> str:
    """Name a decision with its scope, even if that is the whole project."""
    title = record.decision.title_with_scope(100)
    if not record.decision.paths:
        title += " [everywhere]"
    return f"{record.id} “{title}”"
