"""The MCP tools that read."""

from axiom_client.protocol.tools import GetProjectContext, QueryDecisions, ToolReply
from axiom_client.text import counted, one_line
from axiom_daemon.conflicts import history
from axiom_daemon.decisions.lines import byte_size, full_line, lines_that_fit
from axiom_daemon.memory import recall
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.records.memory import SOUL_NAMES
from axiom_daemon.requests.agent_decisions import REPLY_BYTES
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.search import ranking
from axiom_daemon.services import briefing, personal
from axiom_daemon.services.search import checked_query, search_decisions, search_memories
from axiom_daemon.sessions.briefing import ASKED

_MOST_DECISIONS = 10
_DECISIONS_IN_FULL = 3
_MOST_MEMORIES = 5


@route(Role.ANYONE)
async def get_project_context(
    caller: Caller, request: GetProjectContext, projects: OpenProjects, sessions: LiveSessions, search: Search
) -> ToolReply:
    """Give the briefing with the whole soul; or only what has changed, after a lapse; or what binds one path."""
    checkout = await projects.enter(caller.cwd)
    if request.path:
        composed = await briefing.brief_on_path(projects, sessions, search, checkout.root, request.path, caller.actor)
        return ToolReply(composed.text)

    inbox = sessions.inbox_of(caller.actor)
    needs_it_all = inbox.has_undelivered_briefing or inbox.must_read_soul
    if inbox.last_briefing and inbox.is_lapsed and not needs_it_all:
        text = "Nothing has changed since your briefing."
        if changes := await briefing.catch_up(projects, sessions, checkout, caller.actor, inbox):
            text = changes.text
            changes.on_delivery()
        return ToolReply(f"{text}\nCall again for the whole briefing.")

    await in_pool(projects.scans.current, checkout.location)
    composed = await briefing.brief(projects, sessions, checkout, caller.actor, ASKED)
    pages = checkout.view.soul
    inbox.note_soul_read(dict.fromkeys(SOUL_NAMES, "") | pages)
    inbox.must_read_soul = False
    soul = [f"--- {layout.shown(name)}\n{text.strip()}" for name, text in sorted(pages.items())]
    return ToolReply("\n\n".join([composed.text, *soul]))


@route(Role.ANYONE)
async def query_decisions(
    caller: Caller, request: QueryDecisions, projects: OpenProjects, search: Search, sessions: LiveSessions
) -> ToolReply:
    """Search the decisions and memories, and warn of a plan that resembles something rejected."""
    query = checked_query(request.query)
    checkout = await projects.enter(caller.cwd)
    view = checkout.view
    hits = await search_decisions(projects, search, checkout, view.by_key, query)
    found = ranking.related(hits.scored)[:_MOST_DECISIONS]
    memories, memory_caveat = await search_memories(projects, search, checkout, query)
    memory_lines = lines_that_fit(
        (recall.line_for(record, 400) for record in memories[:_MOST_MEMORIES]), REPLY_BYTES // 3
    )
    closing = await _personal_lines(projects, search, checkout, query)
    closing += _closing(view, memory_lines, hits.meaning.caveat or memory_caveat)

    def describe() -> tuple[list[str], list[str]]:
        warnings = history.plan_warnings(checkout.finder.rules, view, query, hits.nearest, found)
        lines = []
        for rank, record in enumerate(found):
            detail_bytes = 900 if rank < _DECISIONS_IN_FULL else 300
            lines.append(full_line(record.decision, detail_bytes, _standing(checkout, record)))
        return lines_that_fit(warnings, REPLY_BYTES // 3), lines

    warnings, lines = await projects.store.run(describe)
    lines = lines_that_fit(lines, REPLY_BYTES - byte_size([*warnings, *closing]))
    shown = [record.key for record in found[: len(lines)]]
    binding = [key for key in shown if key in view.active_by_key]  # The others are news if they come into force.
    shown_memories = [record.key for record in memories[: len(memory_lines)]]
    sessions.inbox_of(caller.actor).note_heard([*binding, *shown_memories], view.active_by_key)
    projects.audit_later(checkout, "query", caller.actor, shown=shown)
    return ToolReply("\n".join([*warnings, *(lines or ["No decision matches."]), *closing]))


async def _personal_lines(projects: OpenProjects, search: Search, checkout: OpenCheckout, query: str) -> list[str]:
    """List the user's personal decisions that hold here and match a query."""
    among = {record.key: record for record in (await projects.personal_decisions_in(checkout)).in_force}
    if not among:
        return []
    hits = await search_decisions(projects, search, await projects.open(projects.personal_location), among, query)
    return personal.section_of(ranking.related(hits.scored), REPLY_BYTES // 6).lines


def _closing(view: View, memory_lines: list[str], caveat: str) -> list[str]:
    """Return the lines that follow the decisions: the memories, and whatever makes the answer incomplete."""
    lines = []
    if memory_lines:
        lines += ["Memories:", *memory_lines]
    if caveat:
        lines.append(caveat)
    if view.problems:
        lines.append(
            f"{counted(len(view.problems), 'file')} could not be read, such as {one_line(str(view.problems[0]), 300)}"
        )
    return lines


def _standing(checkout: OpenCheckout, record: DecisionRecord) -> str:
    """Return whether a decision binds, and how strongly, in a few words."""
    view = checkout.view
    if view.worktree_of(record.id):
        return "pending in another worktree"
    status = view.status(record.id)
    if status == "active":
        return f"{record.decision.enforcement}; {checkout.conflict_log.how_checked(view, record)}"
    if winner := view.lost_to(record.id):
        return f"{status.upper()}, not in force; see {winner}"
    return f"{status.upper()}, not in force"
