"""Requests about sessions: who is at work, what each did, and ending one."""

from axiom_client.protocol.sessions import EndSession, Handoff, ListSessions, SessionInfo, Step, TraceSession
from axiom_daemon.actor import Actor
from axiom_daemon.guard.guard import Guard
from axiom_daemon.records import ids
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services import handoffs
from axiom_daemon.services.sessions import recent_sessions
from axiom_daemon.sessions.steps import step_of
from axiom_daemon.store import audit
from axiom_daemon.store import handoffs as stored_handoffs
from axiom_daemon.store.thread import Store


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
