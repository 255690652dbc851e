"""Requests about handoffs: listing them, and an agent finishing its own."""

from axiom_client.protocol.sessions import Handoff, ListHandoffs
from axiom_client.protocol.tools import CompleteSession, ToolReply, as_tuple
from axiom_client.text import one_line
from axiom_daemon.git import head
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services import chores, handoffs
from axiom_daemon.services.transcripts import audit_ended_sessions
from axiom_daemon.sessions.handoffs import clip
from axiom_daemon.store import handoffs as stored_handoffs
from axiom_daemon.store.thread import Store

_MOST_ITEMS = 20
# Sessions that did nothing are left out, so more than were asked for are read.
_READ_FOR_EACH_LISTED = 10


@route(Role.ANYONE)
async def list_handoffs(caller: Caller, request: ListHandoffs, store: Store) -> list[Handoff]:
    found = await store.run(stored_handoffs.recent, store.db, caller.project_id, _READ_FOR_EACH_LISTED * request.limit)
    return [handoff for handoff in found if handoff.has_work or handoff.task][: request.limit]


@route(Role.ANYONE)
async def complete_session(
    caller: Caller,
    request: CompleteSession,
    projects: OpenProjects,
    sessions: LiveSessions,
    search: Search,
    tasks: Tasks,
) -> ToolReply:
    """Finish the session's handoff with the agent's own words, say what is still undecided, and offer a review."""
    checkout = await projects.enter(caller.cwd)
    session = sessions.table.get(caller.actor.session)
    assert session is not None
    handoff = session.handoff
    handoff.needs_no_reminder = True
    _note_own_words(handoff, request)
    await sessions.save_step(session, "session.completed", caller.actor, text=handoff.summary)
    handoff.completed_on = head.branch(session.location.git_dir)
    await handoffs.update_from_git(sessions, session)
    projects.needs_upkeep.set()
    tasks.spawn(audit_ended_sessions, projects, sessions, checkout, session.id)

    lines = ["The handoff is saved for the next session on this branch, and a check is queued."]
    view = checkout.view
    if uncovered := [path for path in handoff.files if not view.scoped_to(path)]:
        listed = one_line(", ".join(uncovered), 1500)
        lines.append(
            f"No decision is written for these changed files: {listed}. If they hold a lasting choice, call add_decision."
        )
    if conflicts := await projects.store.run(checkout.conflict_log.open_conflicts, view):
        listed = ", ".join(conflict.id for conflict in conflicts[:_MOST_ITEMS])
        lines.append(f"Tell the user that these conflicts are open: {listed}.")
    lines += await chores.offer_review(projects, sessions, search, checkout, caller.actor)
    return ToolReply("\n".join(lines))


def _note_own_words(handoff: Handoff, request: CompleteSession) -> None:
    """Take the agent's words. A new summary starts them afresh; a call without one keeps the parts that it leaves out."""
    if request.summary:
        handoff.summary = clip(request.summary, 3000)
    if request.summary or request.next_steps:
        handoff.next_steps = _items(request.next_steps)
    if request.summary or request.blockers:
        handoff.blockers = _items(request.blockers)
    if request.summary or request.open_questions:
        handoff.open_questions = _items(request.open_questions)


def _items(given: tuple[str, ...] | str) -> list[str]:
    return [clip(item) for item in as_tuple(given)[:_MOST_ITEMS]]
