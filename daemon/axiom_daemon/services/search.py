"""Searching decisions and memories."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from axiom_client.errors import UsageError
from axiom_daemon.conflicts import candidates
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord, embedded_text
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.search import ranking, subjects
from axiom_daemon.search.retrieval import WORKER_SECONDS, Hits
from axiom_daemon.secrets import redact
from axiom_daemon.services.relevance import Ranking, rank_decisions, rank_memories

_MAX_QUERY_CHARACTERS = 20_000
_MOST_BY_ROLE = 10
_MOST_MEMORIES = 10


class Candidates(NamedTuple):
    """The live decisions to compare one with."""

    likeliest: list[DecisionRecord]
    total: int
    hits: Hits[DecisionRecord]


def checked_query(query: str) -> str:
    """Return a query without its secrets. Raises UsageError if it is empty or too long."""
    if not query.strip():
        raise UsageError("The query is empty. Give a topic or a plan to look for.")
    if len(query) > _MAX_QUERY_CHARACTERS:
        raise UsageError(f"The query is over {_MAX_QUERY_CHARACTERS:,} characters. Shorten it.")
    return redact(query)


async def search_decisions(
    projects: OpenProjects, search: Search, checkout: OpenCheckout, among: Mapping[str, DecisionRecord], query: str
) -> Ranking[DecisionRecord]:
    """Rank decisions for a query. A path in it selects as a file would, and a role that it names counts as a word."""
    subject = subjects.of_search(query)
    by_role = await projects.store.run(checkout.finder.rules.filling_roles_in, query, among)
    role_keys = [record.key for record in by_role[:_MOST_BY_ROLE]]
    return await rank_decisions(projects, search, checkout, subject, WORKER_SECONDS, among, role_keys)


async def search_memories(
    projects: OpenProjects, search: Search, checkout: OpenCheckout, query: str
) -> tuple[list[MemoryRecord], str]:
    """Return the best of the project's memories and the user's own, and any caveat about the search."""
    await projects.open(projects.personal_location)
    among = projects.memories(checkout)
    found = await rank_memories(projects, search, checkout, subjects.of_search(query), WORKER_SECONDS, among)
    return ranking.related(found.scored)[:_MOST_MEMORIES], found.meaning.caveat


async def candidates_for(
    projects: OpenProjects,
    search: Search,
    checkout: OpenCheckout,
    record: DecisionRecord,
    skipped_ids: Set[str] = frozenset(),
) -> Candidates:
    """Return the other live decisions that a reviewer should compare a decision with."""
    view = checkout.view
    others = view.live.copy()
    for decision_id in (record.id, *skipped_ids):
        if skipped := view.get(decision_id):
            others.pop(skipped.key, None)
    if not others:
        return Candidates([], 0, Hits([], [], ""))
    hits = await search.retriever.search(checkout.project.id, others, embedded_text(record))
    nearest = [near for near, _ in hits.nearest]
    ranked = await projects.store.run(candidates.rank, record, others, checkout.finder.rules, nearest, hits.matching)
    return Candidates(ranked, len(others), hits)
