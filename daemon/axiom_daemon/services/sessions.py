"""Describing a project's sessions."""

from axiom_client.protocol.sessions import SessionInfo
from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.sessions.restoring import state_of
from axiom_daemon.store import handoffs
from axiom_shims.location import Location

_SESSIONS_LOOKED_AT = 100


async def running_sessions(sessions: LiveSessions, location: Location) -> list[SessionInfo]:
    """Return those of the project's latest sessions that are still running."""
    return [each for each in await recent_sessions(sessions, location, _SESSIONS_LOOKED_AT) if each.state == "running"]


async def recent_sessions(sessions: LiveSessions, location: Location, limit: int) -> list[SessionInfo]:
    """Return the project's latest sessions, each with the files and jobs that it holds."""
    db = sessions.store.db
    board = sessions.board(location)
    files_held: dict[str, set[str]] = {}
    for lease in sessions.leases.standing(lambda lease: lease.target.project == location.project):
        files_held.setdefault(lease.holder.session, set()).add(lease.target.pattern)

    def gather() -> list[SessionInfo]:
        claimed = board.claimed_here()
        return [
            SessionInfo(
                id=handoff.session,
                host=handoff.host,
                state=state_of(db, handoff),
                started=handoff.started,
                branch=handoff.branch,
                task=handoff.last_request or handoff.task,
                checkout=handoff.root,
                files=sorted(files_held.get(handoff.session, ())),
                jobs=[job.title for job in claimed if job.session == handoff.session],
            )
            for handoff in handoffs.recent(db, project_id(location.project), limit)
        ]

    return await sessions.store.run(gather)
