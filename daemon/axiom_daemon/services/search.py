"""Searching decisions and memories."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from axiom_client.errors import UsageError
from axiom_daemon.conflicts import candidates
from axiom_daemon.memory import writing
from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord, embedded_text
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.search.retrieval import Hits, fuse
from axiom_daemon.secrets import redact

_MAX_QUERY_CHARACTERS = 20_000
_MOST_BY_ROLE = 10
_MOST_MEMORIES = 10
# A memory that is due for review drops this many places, which puts it behind its equals.
_DUE_PENALTY = 2.5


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
) -> Hits[DecisionRecord]:
    """Search by meaning and by keyword, and after the keywords' matches, by the role that a decision's choice fills."""
    hits = await search.retriever.search(checkout.project.id, among, query)
    by_role = await projects.store.run(checkout.finder.rules.filling_roles_in, query, among)
    matching = {record.key: record for record in (*hits.matching, *by_role[:_MOST_BY_ROLE])}
    return hits._replace(matching=list(matching.values()))


async def search_memories(
    projects: OpenProjects, search: Search, checkout: OpenCheckout, query: str
) -> tuple[list[MemoryRecord], str]:
    """Return the best of the project's memories and the user's own, and any caveat about the search."""
    rankings = []
    caveat = ""
    for owner in (checkout, await projects.open(projects.personal_location)):
        if among := owner.view.active_memories:
            hits = await search.retriever.search(revisions.memories_of(owner.project.id), among, query)
            rankings.append(hits.ranked())
            caveat = hits.caveat

    found = fuse(*rankings)
    places: dict[str, float] = {}
    for place, record in enumerate(found):
        places[record.key] = place + _DUE_PENALTY if writing.is_due_for_review(record.memory) else place
    found.sort(key=lambda record: places[record.key])
    return found[:_MOST_MEMORIES], caveat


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
