"""Ranking a checkout's decisions and memories for a subject, with the model if it answers in time."""

import contextlib
from collections.abc import Iterable, Mapping, Set
from typing import Generic, NamedTuple

from axiom_daemon.memory import recall
from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord
from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.tasks import side_by_side
from axiom_daemon.search import ranking
from axiom_daemon.search.ranking import Meaning, Ranked, Reach, Scored
from axiom_daemon.search.subjects import Subject
from axiom_daemon.store import keywords
from axiom_daemon.store.database import StoreError, reading

WITHOUT_THE_MODEL = 0.0
_ROLE_WORD_SCORE = 0.75
Collections = Mapping[str, Set[str]]
"""By the name of each collection, the keys that are wanted from it."""


class Ranking(NamedTuple, Generic[Ranked]):
    scored: list[Scored[Ranked]]
    """The best first."""
    meaning: Meaning

    @property
    def nearest(self) -> list[tuple[Ranked, float]]:
        """The records that are nearest in meaning, each with its cosine, the nearest first."""
        with_cosine = [(found.record, found.cosine) for found in self.scored if found.cosine is not None]
        return sorted(with_cosine, key=lambda pair: pair[1], reverse=True)


async def rank_decisions(
    projects: OpenProjects,
    search: Search,
    checkout: OpenCheckout,
    subject: Subject,
    seconds: float,
    among: Mapping[str, DecisionRecord] | None = None,
    by_role: Iterable[str] = (),
) -> Ranking[DecisionRecord]:
    """Rank the decisions `among`, by default the active ones, waiting `seconds` for a model that is loaded.

    `by_role` has the keys of those whose choice fills a role that the subject names, which is as good as a shared word.
    """
    view = checkout.view
    records = view.active_by_key if among is None else among
    scores, meaning = await _evidence(projects, search, {checkout.project.id: records.keys()}, subject, seconds)
    for key in by_role:
        scores[key] = max(scores.get(key, 0), _ROLE_WORD_SCORE)

    def rank() -> list[Scored[DecisionRecord]]:
        return ranking.rank(records, subject, scores, meaning, ranking.reach_of_decisions(view, subject.paths))

    return Ranking(await in_pool(rank), meaning)


async def rank_memories(
    projects: OpenProjects,
    search: Search,
    checkout: OpenCheckout,
    subject: Subject,
    seconds: float,
    among: Mapping[str, MemoryRecord],
) -> Ranking[MemoryRecord]:
    """Rank some of the checkout's memories and the user's own, waiting `seconds` for a model that is loaded."""
    if not among:
        return Ranking([], Meaning())
    project_keys = checkout.view.active_memories.keys()
    wanted = {
        revisions.memories_of(checkout.project.id): among.keys() & project_keys,
        revisions.memories_of(project_id(projects.personal_location.project)): among.keys() - project_keys,
    }
    scores, meaning = await _evidence(projects, search, wanted, subject, seconds)

    def rank() -> list[Scored[MemoryRecord]]:
        reach: dict[str, Reach] = {}
        for path in subject.paths:
            reach.update((record.key, "selects") for record in recall.for_file(path, among.values()))
        return ranking.rank(among, subject, scores, meaning, reach)

    return Ranking(await in_pool(rank), meaning)


async def _evidence(
    projects: OpenProjects, search: Search, wanted: Collections, subject: Subject, seconds: float
) -> tuple[dict[str, float], Meaning]:
    """Return the word scores and what the model says, which are worked out side by side."""
    wanted = {collection: keys for collection, keys in wanted.items() if keys}
    if not wanted or not subject.text or seconds == WITHOUT_THE_MODEL:
        return await word_scores(projects, wanted, subject), Meaning()
    return await side_by_side(
        word_scores(projects, wanted, subject), search.retriever.meaning_of(subject, wanted, seconds)
    )


async def word_scores(projects: OpenProjects, wanted: Collections, subject: Subject) -> dict[str, float]:
    """Score the wanted records by the subject's words, on a connection that waits for no write."""

    def read() -> dict[str, float]:
        # A database that cannot be read is reported by `status` and in the briefing.
        with contextlib.suppress(StoreError), reading(projects.store.db.path) as db:
            return keywords.scores(db, wanted, subject.words, is_search=subject.is_search)
        return {}

    return await in_pool(read) if subject.words and wanted else {}
