"""`axiomctl purge`: erasing what sessions have left on this machine."""

from axiom_client.protocol.sessions import Purge
from axiom_daemon.projects import session_files
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.store import retention


@route(Role.PERSON)
async def purge(caller: Caller, request: Purge, sessions: LiveSessions) -> int:
    store = sessions.store
    project = None if request.all else caller.location.project
    project_id = None if request.all else caller.project_id
    sessions.table.purge(project)
    erased = await store.run(retention.purge, store.db, caller.actor, project=project_id)
    await in_pool(session_files.purge, project_id=project_id)
    sessions.table.purge(project)  # A hook that came meanwhile has read the old handoff back.
    return erased
