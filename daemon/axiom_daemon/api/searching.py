"""Searching decisions for a person's or an agent's question."""

from collections.abc import Mapping

from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.search.retrieval import Hits

_MOST_BY_ROLE = 10


async def search_decisions(
    core: Core, place: OpenCheckout, among: Mapping[str, DecisionRecord], query: str
) -> Hits[DecisionRecord]:
    """By meaning and by keyword, and after the keywords' matches, by the role that a decision's choice fills."""
    hits = await core.retriever.search(place.project.id, among, query)
    by_role = await core.store.run(place.checker.rules.filling_roles_in, query, among)
    matching = {held.key: held for held in (*hits.matching, *by_role[:_MOST_BY_ROLE])}
    return hits._replace(matching=list(matching.values()))
