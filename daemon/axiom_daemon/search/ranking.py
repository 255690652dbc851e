"""The one ranking of decisions and memories: by scope, meaning and words, with strength as a prior.

A score is a cosine plus bonuses. The weights were chosen on the tuning cases in tests/data/relevance and
tests/data/memory, and are not delicate: halving or doubling one moves recall by a point or two.
"""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

from axiom_daemon.memory.writing import is_due_for_review
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord
from axiom_daemon.projects.view import View
from axiom_daemon.search.subjects import Subject

Reach = Literal["selects", "nearby", "everywhere", "elsewhere"]
"""How a record's paths stand to the subject's: they select one, lie in the same area, are absent, or lie elsewhere."""

_REACH_BONUS: dict[Reach, float] = {"selects": 0.3, "nearby": 0.15, "everywhere": 0.15, "elsewhere": 0.0}
_WORD_WEIGHT = 0.06
_SEARCH_WORD_WEIGHT = 0.15
_MAX_WORD_SCORE = 3
_STRENGTH_PRIOR = {"required": 0.04, "advisory": 0.0, "informational": -0.04}
_DUE_PRIOR = -0.03
_TYPE_RANK = {"constraint": 2, "architectural": 2, "product": 1, "technical": 1}
# A folder with more decisions than this, such as `src`, is no area.
_MOST_IN_AN_AREA = 60
# Under this cosine, the nearest neighbours of a short query have nothing to do with it.
RELATED_COSINE = 0.2

_ON_TOPIC = 0.073
_ON_TOPIC_BY_ONE = 0.31
_ON_TOPIC_BY_WORDS_ALONE = 1.1
_EVERYDAY_WEIGHT = 0.35
_USUAL_EVERYDAY_COSINE = 0.2
_MOST_NEIGHBOURS = 20
_RECORDS_A_NEIGHBOUR = 10

Ranked = TypeVar("Ranked", DecisionRecord, MemoryRecord)


class Meaning(NamedTuple):
    """What the model says of a subject. It is empty where the model could not be asked."""

    cosines: Mapping[str, float] = {}
    """By key, for the nearest records."""
    compared: Container[str] = ()
    """The keys that are in the index. Those without a cosine are further off than any that has one."""
    everyday: float = 0.0
    """How near the subject is to small talk, a routine chore or a general question."""
    caveat: str = ""
    """Why the model was not asked, or not about every record."""


class Scored(NamedTuple, Generic[Ranked]):
    record: Ranked
    score: float
    likeness: float
    """The part of the score that comes from meaning and words."""
    reach: Reach
    cosine: float | None
    words: float

    @property
    def nearness(self) -> float:
        """The cosine, or 0 for a record that is not among the nearest."""
        return self.cosine or 0.0


def importance(record: DecisionRecord) -> tuple[float, int, bool, bool, str]:
    """Order decisions that score alike: by strength, type, having constraints, holding everywhere, and then age."""
    decision = record.decision
    strength = _STRENGTH_PRIOR[decision.enforcement]
    return strength, _TYPE_RANK[decision.type], bool(decision.constraints), not decision.paths, decision.created


def reach_of_decisions(view: View, paths: Iterable[str]) -> dict[str, Reach]:
    """Return, by key, the active decisions whose paths select one of the files or lie in its area."""
    reach: dict[str, Reach] = {}
    for path in paths:
        for record in view.in_area_of(path, _MOST_IN_AN_AREA):
            reach.setdefault(record.key, "nearby")
        for record in view.scoped_to(path):
            reach[record.key] = "selects"
    return reach


def rank(
    among: Mapping[str, Ranked],
    subject: Subject,
    word_scores: Mapping[str, float],
    meaning: Meaning,
    reach: Mapping[str, Reach],
) -> list[Scored[Ranked]]:
    """Return, best first, those of the records that scope, meaning or words say anything about. All are by key."""
    word_weight = _SEARCH_WORD_WEIGHT if subject.is_search else _WORD_WEIGHT
    least_cosine = min(meaning.cosines.values(), default=0.0)
    is_about_files = bool(subject.paths) and not subject.is_search  # In a query, `CI/CD` only looks like a path.
    scored = []
    for key in sorted({*word_scores, *meaning.cosines, *reach}):
        record = among.get(key)
        if record is None:
            continue
        words = word_scores.get(key, 0.0)
        word_bonus = word_weight * min(words, _MAX_WORD_SCORE)
        cosine = meaning.cosines.get(key)
        likeness = word_bonus + (least_cosine if cosine is None else cosine)
        if meaning.cosines and key not in meaning.compared:  # It is not indexed yet, so its words stand in for meaning.
            likeness += word_bonus
        own_reach = reach.get(key) or ("elsewhere" if is_about_files and _paths_of(record) else "everywhere")
        score = likeness + _REACH_BONUS[own_reach] + _prior(record)
        scored.append(Scored(record, score, likeness, own_reach, cosine, words))
    scored.sort(key=lambda found: found.score, reverse=True)
    return scored


def _paths_of(record: DecisionRecord | MemoryRecord) -> tuple[str, ...]:
    return record.decision.paths if isinstance(record, DecisionRecord) else record.memory.paths


def _prior(record: DecisionRecord | MemoryRecord) -> float:
    if isinstance(record, DecisionRecord):
        return _STRENGTH_PRIOR[record.decision.enforcement]
    return _DUE_PRIOR if is_due_for_review(record.memory) else 0.0


def related(ranking: Iterable[Scored[Ranked]], least_cosine: float = RELATED_COSINE) -> list[Ranked]:
    """Return the records that share a word with a search, are near it in meaning, or select a path in it."""
    return [
        found.record for found in ranking if found.words or found.reach == "selects" or found.nearness >= least_cosine
    ]


def on_topic(ranking: Sequence[Scored[Ranked]], meaning: Meaning, total: int) -> list[Scored[Ranked]]:
    """Return the ranking of `total` records if a prompt is about any of them, and otherwise at most its word matches.

    A prompt about the project is near many records, and the right one is often not the nearest. Small talk can be near
    one by chance, but is nearer still to other small talk.
    """
    likenesses = sorted((found.likeness for found in ranking if found.cosine is not None), reverse=True)
    if likenesses:
        discount = _EVERYDAY_WEIGHT * max(meaning.everyday, _USUAL_EVERYDAY_COSINE)
        neighbours = likenesses[: min(max(total // _RECORDS_A_NEIGHBOUR, 1), _MOST_NEIGHBOURS)]
        neighbourhood = sum(neighbours) / len(neighbours)
        if neighbourhood - discount >= _ON_TOPIC + _allowance_for_chance(total, len(neighbours)):
            return list(ranking)
        if likenesses[0] - discount >= _ON_TOPIC_BY_ONE + _allowance_for_chance(total, len(neighbours)):
            return list(ranking)
    uncompared = (found for found in ranking if found.record.key not in meaning.compared)
    return [found for found in uncompared if found.words >= _ON_TOPIC_BY_WORDS_ALONE]


def _allowance_for_chance(total: int, neighbours: int) -> float:
    """Return how much nearer the neighbours come by chance when they are few, or are the nearest of very many."""
    usual_total = _MOST_NEIGHBOURS * _RECORDS_A_NEIGHBOUR
    return 0.05 / neighbours + 0.025 * math.log(max(total / usual_total, 1))
