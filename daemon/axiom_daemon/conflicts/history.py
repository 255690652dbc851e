"""How decisions are linked over time, and plans that repeat the past."""

from collections.abc import Iterator

from axiom_client.protocol.decision_requests import Edge, EdgeKind
from axiom_client.protocol.decisions import Content
from axiom_client.text import one_line
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.stance import read_stance
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View

_MOST_RELATED = 5
_MOST_IN_A_LINEAGE = 200
_RESEMBLING_COSINE = 0.5


def _direct_edges(conflict_log: ConflictLog, view: View, held: DecisionRecord) -> Iterator[Edge]:
    def edge(kind: EdgeKind, decision_id: str) -> Edge:
        other = view.get(decision_id)
        return Edge(kind, decision_id, other.decision.title if other else "(not in this checkout)")

    yield from (edge("supersedes", old) for old in held.decision.supersedes)
    if winner := view.lost_to(held.id):
        yield edge("superseded-by", winner)
    for link in conflict_log.links(view, held.id):
        other = link.a if link.b == held.id else link.b
        if link.winner == held.id and other not in held.decision.supersedes and view.status(other) == "superseded":
            yield edge("supersedes", other)
        if link.state == "dismissed":
            yield edge("relates-to", other)
        elif link.kind != "supersede":
            yield edge("duplicates" if link.kind == DUPLICATE else "contradicts", other)


def edges(conflict_log: ConflictLog, rules: ConflictRules, view: View, held: DecisionRecord) -> list[Edge]:
    """Besides the links that were recorded or found, a decision relates to those that choose the same technology."""
    direct = list(_direct_edges(conflict_log, view, held))
    linked = {held.id, *(edge.id for edge in direct)}
    related = rules.having((("chosen", each.name) for each in rules.learn(held).chosen), view.live)
    return direct + [Edge("relates-to", e.id, e.decision.title) for e in related if e.id not in linked][:_MOST_RELATED]


def all_edges(conflict_log: ConflictLog, rules: ConflictRules, view: View) -> list[tuple[EdgeKind, str, str]]:
    """One for each linked pair, from the later side. Of those that choose one technology, each relates to the one before."""
    found: dict[frozenset[str], tuple[EdgeKind, str, str]] = {}
    last: dict[str, str] = {}
    for held in sorted(view.live.values(), key=lambda held: held.age):
        for name in (each.name for each in rules.stances[held.key].chosen) if held.key in rules.stances else ():
            if name in last:
                found[frozenset((held.id, last[name]))] = "relates-to", held.id, last[name]
            last[name] = held.id
    for link in conflict_log.links(view):
        is_harmless = link.kind == DUPLICATE or link.state == "dismissed"
        found[frozenset((link.a, link.b))] = "relates-to" if is_harmless else "contradicts", link.b, link.a
    for winner, losers in view.replaced_by.items():
        found |= {frozenset((winner, each.id)): ("supersedes", winner, each.id) for each in losers}
    return list(found.values())


def lineage(conflict_log: ConflictLog, view: View, seeds: list[DecisionRecord]) -> list[DecisionRecord]:
    """These decisions with all that they replaced, gave way to or clashed with, oldest first."""
    found = {held.id: held for held in seeds}
    waiting = list(seeds)
    while waiting and len(found) < _MOST_IN_A_LINEAGE:
        for edge in _direct_edges(conflict_log, view, waiting.pop()):
            if edge.kind != "relates-to" and edge.id not in found and (other := view.get(edge.id)):
                found[edge.id] = other
                waiting.append(other)
    return sorted(found.values(), key=lambda held: held.age)


def warnings(
    rules: ConflictRules,
    view: View,
    plan: str,
    nearest: list[tuple[DecisionRecord, float]],
    found: list[DecisionRecord],
) -> list[str]:
    """One line for each thing in the plan that the project has rejected or left behind."""
    stance = read_stance(Content(title=" ".join(plan.replace("?", ".").split())[:1000]), rules.catalogue)
    topic, lines = set(stance.topic), []
    terms = [("rejected", each.name) for each in stance.chosen] + [("refused", root) for root in topic]
    for held in rules.having(terms, view.live):
        for rejection in rules.learn(held).rejected:
            is_named = not set(rejection.technologies).isdisjoint(stance.chosen)
            if is_named or (not rejection.technologies and rejection.rest and set(rejection.rest) <= topic):
                why = f" Why: {one_line(rejection.why, 200)}" if rejection.why else ""
                lines.append(
                    f"WARNING: {held.id} “{one_line(held.decision.title, 100)}” rejected {one_line(rejection.name, 80)}.{why}"
                )
                break
    resembling = {held.key for held, cosine in nearest[:1] if cosine >= _RESEMBLING_COSINE}
    for held in (each for each in found if view.status(each.id) in ("superseded", "rejected")):
        winner = view.get(view.lost_to(held.id) or "")
        own = words.content(words.folded(held.decision.title)) - words.content(
            words.folded(winner.decision.title if winner else "")
        )
        shares_choice = (
            not set(rules.learn(held).chosen)
            .difference(rules.learn(winner).chosen if winner else ())
            .isdisjoint(stance.chosen)
        )
        is_closest = held is found[0] and bool(own & topic)
        if shares_choice or is_closest or held.key in resembling:
            instead = f" in favour of {winner.id} “{one_line(winner.decision.title, 100)}”" if winner else ""
            lines.append(
                f"WARNING: this resembles {held.id} “{one_line(held.decision.title, 100)}”, {view.status(held.id)}{instead}."
            )
    return lines
