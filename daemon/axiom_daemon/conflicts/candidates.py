"""Choosing the decisions that a judge must compare a new one with."""

import heapq
from collections import defaultdict
from collections.abc import Mapping

from axiom_daemon.catalogue import quantities
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.decisions.lines import full_line, headline, lines_that_fit
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records.scope import folders_above, stems

# More than any reply or prompt has room for.
MOST_CANDIDATES = 400
# Up to this many decisions, reading every one is quick.
_SMALL_PROJECT_DECISIONS = 2 * MOST_CANDIDATES
# This many of the decisions nearest in meaning have their amounts compared with the new decision's.
_NEAREST_WITH_AMOUNTS = 60
# The constant of reciprocal rank fusion. The larger it is, the less a ranking's first places count over its later ones.
_DAMPING = 12
# The sizes of a line's detail to try, from the fullest.
_DETAIL_BYTES = (600, 300, 140, 70)
_STANDING_WORDS = frozenset("no never only all every must always nothing everything stay stays".split())


def rank(
    record: DecisionRecord,
    others: Mapping[str, DecisionRecord],
    rules: ConflictRules,
    nearest: list[DecisionRecord],
    matching: list[DecisionRecord],
) -> list[DecisionRecord]:
    """Return up to MOST_CANDIDATES of the other decisions, the likeliest to conflict with `record` first.

    `nearest` and `matching` are the results of searching by meaning and by keyword. They are not enough alone: SQLite
    and three Celery workers have cosine 0.
    """
    is_small_project = len(others) <= _SMALL_PROJECT_DECISIONS
    opposed = _opposed_or_same_choice(record, others, rules)
    neighbours = _in_same_folders(record, others, rules)
    similar = nearest[:_NEAREST_WITH_AMOUNTS] + neighbours
    other_values = _with_other_amounts(record, similar, others, rules)
    maybe_standing = others.values() if is_small_project else nearest
    standing = [other for other in maybe_standing if _is_standing(other)]

    positions = {other.key: position for position, other in enumerate(nearest)}
    weighted_rankings = [
        (1.0, nearest),
        (0.5, matching),
        (0.7, _nearest_first(opposed, positions)),
        (0.8, _nearest_first(neighbours, positions)),
        (0.4, _nearest_first(other_values, positions)),
        (0.7, _nearest_first(standing, positions)),
    ]
    scores = _fuse(weighted_rankings)
    best_keys = sorted(scores, key=lambda key: scores[key], reverse=True)
    ranked = [others[key] for key in best_keys if key in others][:MOST_CANDIDATES]
    if not is_small_project and len(ranked) >= MOST_CANDIDATES // 2:
        return ranked
    unscored = (other for key, other in others.items() if key not in scores)
    return ranked + heapq.nlargest(
        MOST_CANDIDATES - len(ranked), unscored, key=lambda other: (_is_standing(other), other.age)
    )


def _opposed_or_same_choice(
    record: DecisionRecord, others: Mapping[str, DecisionRecord], rules: ConflictRules
) -> list[DecisionRecord]:
    stance = rules.learn(record)
    same_choice_terms = [("chosen", technology.name) for technology in stance.chosen]
    return rules.having([*rules.opposing_terms(stance), *same_choice_terms], others)


def _in_same_folders(
    record: DecisionRecord, others: Mapping[str, DecisionRecord], rules: ConflictRules
) -> list[DecisionRecord]:
    """Return the decisions that apply to one of this decision's folders, or to a folder above."""
    folders = {folder for stem in stems(record.decision.paths) for folder in folders_above(stem)}
    return rules.having([("area", folder) for folder in folders], others)


def _with_other_amounts(
    record: DecisionRecord, similar: list[DecisionRecord], others: Mapping[str, DecisionRecord], rules: ConflictRules
) -> list[DecisionRecord]:
    amounts = rules.learn(record).amounts
    distinct = {other.key: other for other in similar if other.key in others}
    return [other for other in distinct.values() if quantities.differ(amounts, rules.learn(other).amounts)]


def _is_standing(record: DecisionRecord) -> bool:
    """Say whether this is a rule that any later decision could break, whatever that is about."""
    decision = record.decision
    if decision.constraints or not decision.paths:
        return True
    if decision.type == "constraint" or decision.enforcement == "required":
        return True
    return not _STANDING_WORDS.isdisjoint(decision.title.lower().split())


def _nearest_first(records: list[DecisionRecord], positions: Mapping[str, int]) -> list[DecisionRecord]:
    """Order records by their position in the search by meaning. Those that it missed follow, from the list's end."""
    return heapq.nsmallest(
        MOST_CANDIDATES, reversed(records), key=lambda record: positions.get(record.key, MOST_CANDIDATES)
    )


def _fuse(weighted_rankings: list[tuple[float, list[DecisionRecord]]]) -> dict[str, float]:
    """Score each decision's key by reciprocal rank fusion."""
    scores: defaultdict[str, float] = defaultdict(float)
    for weight, ranking in weighted_rankings:
        for position, record in enumerate(ranking):
            scores[record.key] += weight / (_DAMPING + position)
    return scores


def candidate_lines(ranked: list[DecisionRecord], total: int, budget: int) -> list[str]:
    """Return a line for each of all `total` decisions with as much detail as fits or, failing that, the first titles."""
    if len(ranked) == total:
        for detail_bytes in _DETAIL_BYTES:
            lines = lines_that_fit((full_line(record.decision, detail_bytes) for record in ranked), budget)
            if len(lines) == total:
                return lines
    return lines_that_fit((headline(record.decision, None) for record in ranked), budget)
