"""Requests about sessions: who is at work, what each did, and erasing it."""

from axiom_client.protocol.sessions import Handoff, ListHandoffs, ListSessions, Purge, SessionInfo, Step, TraceSession
from axiom_daemon.api.routing import Call, route
from axiom_daemon.projects.project import project_id
from axiom_daemon.records import ids
from axiom_daemon.sessions import handoffs, retention, stored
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


@route
async def purge(call: Call, request: Purge) -> int:
    core = call.core
    location = None if request.all else call.location
    core.roster.forget(location and location.project)
    return await core.store.run(retention.purge, core.db, call.actor, project=location and project_id(location.project))
