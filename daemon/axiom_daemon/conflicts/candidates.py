"""Choosing the decisions that a judge must compare a new one with."""

import heapq
from collections import defaultdict
from collections.abc import Mapping

from axiom_daemon.catalogue import quantities
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.decisions.lines import fitting, full_line, headline
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records.scope import stems

# More than any reply or prompt has room for.
MOST = 400
_DAMPING = 12
_STANDING_WORDS = frozenset("no never only all every must always nothing everything stay stays".split())


def rank(
    held: DecisionRecord,
    others: Mapping[str, DecisionRecord],
    rules: ConflictRules,
    nearest: list[DecisionRecord],
    matching: list[DecisionRecord],
) -> list[DecisionRecord]:
    """The likeliest to conflict first. Search alone is not enough: SQLite and three Celery workers have cosine 0."""
    stance = rules.learn(held)
    closeness = {each.key: place for place, each in enumerate(nearest)}

    def closest(found: list[DecisionRecord]) -> list[DecisionRecord]:
        return heapq.nsmallest(MOST, reversed(found), key=lambda each: closeness.get(each.key, MOST))

    hinted = rules.having([*rules.opposing_terms(stance), *(("chosen", each.name) for each in stance.chosen)], others)
    folders = {stem[: end + 1] for stem in stems(held.decision.paths) for end, sign in enumerate(stem) if sign == "/"}
    neighbours = rules.having([("area", folder) for folder in folders], others)
    similar = [each for each in {e.key: e for e in (*nearest[:60], *neighbours)}.values() if each.key in others]
    other_values = [each for each in similar if quantities.differ(stance.amounts, rules.learn(each).amounts)]
    standing = [each for each in (others.values() if len(others) <= 2 * MOST else nearest) if _is_standing(each)]
    rankings = (
        (1.0, nearest),
        (0.5, matching),
        (0.7, closest(hinted)),
        (0.8, closest(neighbours)),
        (0.4, closest(other_values)),
        (0.7, closest(standing)),
    )
    scores: defaultdict[str, float] = defaultdict(float)
    for weight, ranking in rankings:
        for place, each in enumerate(ranking):
            scores[each.key] += weight / (_DAMPING + place)
    ranked = [others[key] for key in sorted(scores, key=scores.__getitem__, reverse=True) if key in others][:MOST]
    if len(others) > 2 * MOST and len(ranked) >= MOST // 2:
        return ranked
    rest = (each for key, each in others.items() if key not in scores)
    return ranked + heapq.nlargest(MOST - len(ranked), rest, key=lambda each: (_is_standing(each), each.age))


def _is_standing(held: DecisionRecord) -> bool:
    """A rule that any later decision could break, whatever it is about."""
    decision = held.decision
    if (
        decision.constraints
        or not decision.paths
        or decision.type == "constraint"
        or decision.enforcement == "required"
    ):
        return True
    return not _STANDING_WORDS.isdisjoint(decision.title.lower().split())


def lines_for(ranked: list[DecisionRecord], total: int, budget: int) -> list[str]:
    """One line a decision: all of them with as much detail as fits or, failing that, the leading titles."""
    for detail_bytes in (600, 300, 140, 70) if len(ranked) == total else ():
        if len(lines := fitting((full_line(held.decision, detail_bytes) for held in ranked), budget)) == total:
            return lines
    return fitting((headline(held.decision, None) for held in ranked), budget)
