"""The MCP tools that read."""

import anyio.to_thread

from axiom_client.protocol.tools import GetProjectContext, QueryDecisions, ToolReply
from axiom_client.text import counted, one_line
from axiom_daemon.api.briefing import brief, brief_on_path, catch_up
from axiom_daemon.api.core import OpenCheckout
from axiom_daemon.api.decisions import checked_query
from axiom_daemon.api.lessons import search_memories
from axiom_daemon.api.reviewing import REPLY_BYTES
from axiom_daemon.api.routing import Call, route
from axiom_daemon.api.searching import search_decisions
from axiom_daemon.conflicts import history
from axiom_daemon.decisions.lines import fitting, full_line, size
from axiom_daemon.memory.recall import line_for
from axiom_daemon.projects.record import DecisionRecord

_QUERY_RESULTS = 10


@route
async def get_project_context(call: Call, request: GetProjectContext) -> ToolReply:
    place = await call.enter()
    core, audience = call.core, call.core.table.audience_of(call.actor)
    if request.path:
        return ToolReply((await core.store.run(brief_on_path, core, place.root, request.path, call.actor)).text)
    if audience and audience.told and audience.is_lapsed:
        changes = await core.store.run(catch_up, core, place, call.actor, audience)
        return ToolReply(f"{changes or 'Nothing has changed since your briefing.'}\nCall again for the whole briefing.")
    await anyio.to_thread.run_sync(core.scans.of, place.location)
    briefing = await core.store.run(brief, core, place, call.actor, "asked")
    return ToolReply(
        "\n\n".join(
            [briefing.text, *(f"--- .axiom/{name}\n{text.strip()}" for name, text in sorted(place.view.soul.items()))]
        )
    )


@route
async def query_decisions(call: Call, request: QueryDecisions) -> ToolReply:
    query = checked_query(request.query)
    place = await call.enter()
    view = place.view
    hits = await search_decisions(call.core, place, view.by_key, query)
    found = hits.ranked()[:_QUERY_RESULTS]
    memories, caveat = await search_memories(call.core, place, query)
    closing = ["Memories:", *fitting((line_for(held, 400) for held in memories[:5]), REPLY_BYTES // 3)] * bool(memories)
    closing += filter(None, [hits.caveat or caveat])
    if view.problems:
        closing.append(
            f"{counted(len(view.problems), 'file')} could not be read, such as {one_line(str(view.problems[0]), 300)}"
        )
    warnings = await call.core.store.run(history.warnings, place.checker.rules, view, query, hits.nearest, found)
    warnings = fitting(warnings, REPLY_BYTES // 3)
    results = (
        full_line(held.decision, 900 if rank < 3 else 300, _standing(place, held)) for rank, held in enumerate(found)
    )
    lines = fitting(results, REPLY_BYTES - size([*warnings, *closing]))
    await call.core.store.run(
        call.core.log, place, "query", call.actor, shown=[held.key for held in found[: len(lines)]]
    )
    return ToolReply("\n".join([*warnings, *(lines or ["No decision matches."]), *closing]))


def _standing(place: OpenCheckout, held: DecisionRecord) -> str:
    view = place.view
    if view.worktree_of(held.id):
        return "pending in another worktree"
    if (status := view.status(held.id)) == "active":
        return f"{held.decision.enforcement}; {place.conflict_log.how_checked(view, held)}"
    winner = view.lost_to(held.id)
    return f"{status.upper()}, not in force" + (f"; see {winner}" if winner else "")
