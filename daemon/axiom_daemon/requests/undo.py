"""`axiomctl undo`."""

from axiom_client.protocol.adoption import Undone, UndoSession
from axiom_daemon.records import ids
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.services import undoing
from axiom_daemon.store import audit


@route(Role.PERSON)
async def undo_session(caller: Caller, request: UndoSession, projects: OpenProjects) -> Undone:
    """Take back, or put back, what a session recorded in this checkout and among the user's private memories."""
    owners = (await projects.enter_to_write(caller.cwd), await projects.personal())
    act = undoing.revert if request.revert else undoing.undo

    def run() -> Undone:
        known = {author.session for author in owners[0].project.snapshot.authors.values()}
        for owner in owners:
            known |= audit.sessions_with(owner.project.db, owner.project.id, undoing.RECORDING_EVENTS)
        listing = "`axiomctl sessions` lists the sessions."
        session = ids.complete(request.session, known - {""}, "session with records", listing)
        here, private = (
            act(owner.project, owner.root, session, caller.actor, is_dry_run=request.dry_run) for owner in owners
        )
        return Undone(session, here.changes + private.changes, here.left + private.left, here.decisions)

    return await projects.store.run(run)
