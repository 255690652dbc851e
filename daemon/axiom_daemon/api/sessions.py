"""Requests about sessions: who is at work, what each did, and erasing it."""

from functools import partial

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
from axiom_daemon.actor import Actor
from axiom_daemon.api import continuity, locks
from axiom_daemon.api.core import Core
from axiom_daemon.api.routing import Call, route
from axiom_daemon.projects.project import project_id
from axiom_daemon.records import ids
from axiom_daemon.sessions import handoffs, retention, stored
from axiom_daemon.sessions.session import Session
from axiom_daemon.sessions.steps import step_of
from axiom_daemon.store import audit


@route
async def list_handoffs(call: Call, request: ListHandoffs) -> list[Handoff]:
    place = await call.enter()
    found = await call.core.store.run(handoffs.recent, call.core.db, place.project.id, 10 * request.limit)
    return [each for each in found if each.has_work or each.task][: request.limit]


@route
async def list_sessions(call: Call, request: ListSessions) -> list[SessionInfo]:
    core, location = call.core, call.location
    leases = core.leases.where(lambda lease: lease.target.project == location.project)

    def gather() -> list[SessionInfo]:
        jobs = core.board(location).claimed()
        return [
            SessionInfo(
                each.session,
                each.host,
                stored.state_of(core.db, each),
                each.started,
                each.branch,
                each.last_request or each.task,
                each.root,
                sorted({lease.target.pattern for lease in leases if lease.holder.session == each.session}),
                [job.title for job in jobs if job.session == each.session],
            )
            for each in handoffs.recent(core.db, project_id(location.project), request.limit)
        ]

    return await core.store.run(gather)


@route
async def trace(call: Call, request: TraceSession) -> list[Step]:
    core, place = call.core, await call.enter()

    def gather() -> list[Step]:
        known = [each.session for each in handoffs.recent(core.db, place.project.id, -1)]
        session = ids.complete(request.id, known, "session", "`axiomctl sessions` lists them.")
        return list(map(step_of, audit.of_session(core.db, session)))

    return await core.store.run(gather)


async def close(core: Core, session: Session, actor: Actor) -> None:
    """Free all that it holds, and finish its handoff."""

    def note(handoff: Handoff) -> None:
        handoffs.note_git(handoff, session.location, with_files=session.has_acted)
        handoff.ended = True
        stored.note_end(core.db, session.id)
        core.board(session.location).take_back_from(session.id)

    core.leases.end_edits(session.id)
    core.spawn(partial(locks.end, core, core.leases.of_session(session.id), actor))
    await continuity.update(core, session, note, actor=actor, kind="session.ended")


@route
async def end(call: Call, request: EndSession) -> str:
    core, location = call.core, call.location
    known = {
        each.session: each for each in await core.store.run(handoffs.recent, core.db, project_id(location.project), -1)
    }
    handoff = known[ids.complete(request.id, known, "session", "`axiomctl sessions` lists them.")]
    session = core.table.get(handoff.session) or core.table.seat(
        handoff.session, handoff.host, core.registry.locate(handoff.root) or location
    )
    session.is_halted = True
    await close(core, session, Actor(session=session.id, is_person=True))
    return session.id


@route
async def purge(call: Call, request: Purge) -> int:
    core = call.core
    location = None if request.all else call.location
    core.table.forget(location and location.project)
    return await core.store.run(retention.purge, core.db, call.actor, project=location and project_id(location.project))
