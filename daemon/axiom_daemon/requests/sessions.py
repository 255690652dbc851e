"""Requests about sessions: who is at work, what each did, ending one, and erasing what they left."""

from axiom_client.protocol.sessions import (
    EndSession,
    Handoff,
    ListHandoffs,
    ListSessions,
    Purge,
    SessionInfo,
    Step,
    TraceSession,
)
from axiom_client.protocol.tools import CompleteSession, ToolReply, as_tuple
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.guard.guard import Guard
from axiom_daemon.records import ids
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services import handoffs
from axiom_daemon.services.sessions import recent_sessions
from axiom_daemon.services.transcripts import audit_ended_sessions
from axiom_daemon.sessions.handoffs import clip
from axiom_daemon.sessions.steps import step_of
from axiom_daemon.store import audit, retention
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
async def list_sessions(caller: Caller, request: ListSessions, sessions: LiveSessions) -> list[SessionInfo]:
    return await recent_sessions(sessions, caller.location, request.limit)


@route(Role.ANYONE)
async def trace(caller: Caller, request: TraceSession, store: Store) -> list[Step]:
    handoff = await _find_handoff(caller, store, request.id)
    events = await store.run(audit.of_session, store.db, handoff.session)
    return [step_of(event) for event in events]


@route(Role.PERSON)
async def end_session(caller: Caller, request: EndSession, sessions: LiveSessions, guard: Guard, tasks: Tasks) -> str:
    table = sessions.table
    handoff = await _find_handoff(caller, sessions.store, request.id)
    await in_pool(guard.ended_sessions.add, handoff.session, table.subagents_of(handoff.session))
    session = table.get_or_add(handoff.session, handoff.host, caller.registry.locate(handoff.root) or caller.location)
    await sessions.restore(session)
    await handoffs.close(sessions, session, Actor(session=session.id, is_person=True))
    tasks.spawn(handoffs.update_after_close, sessions, session)
    return session.id


async def _find_handoff(caller: Caller, store: Store, prefix: str) -> Handoff:
    found = await store.run(stored_handoffs.recent, store.db, caller.project_id, stored_handoffs.ALL)
    by_session = {handoff.session: handoff for handoff in found}
    return by_session[ids.complete(prefix, by_session, "session", "`axiomctl sessions` lists them.")]


@route(Role.PERSON)
async def purge(caller: Caller, request: Purge, sessions: LiveSessions) -> int:
    store = sessions.store
    project = None if request.all else caller.location.project
    sessions.table.purge(project)
    erased = await store.run(
        retention.purge, store.db, caller.actor, project=None if request.all else caller.project_id
    )
    sessions.table.purge(project)  # A hook that came meanwhile has read the old handoff back.
    return erased


@route(Role.ANYONE)
async def complete_session(
    caller: Caller, request: CompleteSession, projects: OpenProjects, sessions: LiveSessions, tasks: Tasks
) -> ToolReply:
    """Finish the session's handoff with the agent's own words, and say what is still undecided."""
    checkout = await projects.enter(caller.cwd)
    session = sessions.table.get(caller.actor.session)
    assert session is not None
    handoff = session.handoff
    handoff.needs_no_reminder = True
    handoff.summary = clip(request.summary, 3000)
    handoff.next_steps = _items(request.next_steps)
    handoff.blockers = _items(request.blockers)
    handoff.open_questions = _items(request.open_questions)
    await sessions.save_step(session, "session.completed", caller.actor, text=handoff.summary)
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
    return ToolReply("\n".join(lines))


def _items(given: tuple[str, ...] | str) -> list[str]:
    return [clip(item) for item in as_tuple(given)[:_MOST_ITEMS]]
