"""Describing teammates' unmerged decisions: all of them, or those that bear on a new decision."""

import heapq
from typing import NamedTuple

from axiom_client.protocol.team import UnmergedInfo
from axiom_client.text import one_line
from axiom_daemon.conflicts.teammates import TeammateDecision
from axiom_daemon.decisions.lines import conflict_line
from axiom_daemon.memory.recall import word_roots
from axiom_daemon.projects.record import DecisionRecord, embedded_text
from axiom_daemon.runtime.projects import OpenCheckout
from axiom_daemon.runtime.teams import Link

_MOST_OF_EACH = 3


class TeammateReport(NamedTuple):
    lines: list[str]
    conflict_ids: list[str]


def describe_unmerged(link: Link) -> list[UnmergedInfo]:
    return [
        UnmergedInfo(member, record.id, record.decision.title_with_scope(), record.decision.branch)
        for record, member in link.teammate_decisions
    ]


def report_on(checkout: OpenCheckout, record: DecisionRecord) -> TeammateReport:
    """List a decision's conflicts with teammates', and those of theirs that are near it. Runs on the store's thread."""
    conflicts = [each for each in checkout.conflicts_with_teammates() if record.id in (each.a, each.b)][:_MOST_OF_EACH]
    lines = []
    if conflicts:
        lines += ["CONFLICT with a teammate's decision. Tell the user:", *map(conflict_line, conflicts)]

    flagged = {conflict.a for conflict in conflicts} | {conflict.b for conflict in conflicts}
    others = [
        each for each in checkout.finder.teammates.unseen_in(checkout.view).values() if each.record.id not in flagged
    ]
    if nearest := _sharing_most_words(record, others):
        lines.append("Teammates have these on unmerged branches. If yours contradicts one, tell the user:")
        lines += [f"- “{each.record.decision.title_with_scope(120)}” ({one_line(each.whose)})" for each in nearest]
    return TeammateReport(lines, [conflict.id for conflict in conflicts])


def _sharing_most_words(record: DecisionRecord, others: list[TeammateDecision]) -> list[TeammateDecision]:
    """Return the few that share the most words with a decision. The rules miss conflicts that a reader would see."""
    if not others:
        return []
    roots = word_roots(embedded_text(record))

    def count_shared(other: TeammateDecision) -> int:
        return len(roots & word_roots(other.record.decision.title))

    return [other for other in heapq.nlargest(_MOST_OF_EACH, others, key=count_shared) if count_shared(other)]
