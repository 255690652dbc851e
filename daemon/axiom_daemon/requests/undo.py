"""Taking back a session's records, or the dashboard's actions."""

from axiom_client.protocol.adoption import Undone, UndoSession
from axiom_client.protocol.upkeep import UndoActions
from axiom_daemon.records import ids
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.actions import Actions
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services import undoing, undoing_actions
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
        listing = "It may have recorded nothing; `axiomctl sessions` lists them all."
        session = ids.complete(request.session, known - {""}, "recording session", listing)
        here, private = (
            act(owner.project, owner.root, session, caller.actor, is_dry_run=request.dry_run) for owner in owners
        )
        return Undone(session, here.changes + private.changes, here.left + private.left, here.decisions)

    return await projects.store.run(run)


@route(Role.PERSON)
async def undo_actions(
    caller: Caller, request: UndoActions, projects: OpenProjects, sessions: LiveSessions, actions: Actions, tasks: Tasks
) -> None:
    async with tasks.importing:  # As when proposals are decided, so that two undoings of one action take turns.
        journals = actions.journals(request.actions)
        checkouts = [await projects.enter(caller.cwd), await projects.open(projects.personal_location)]
        board = sessions.board(caller.location)
        await projects.store.run(undoing_actions.undo, checkouts, board, journals, caller.actor)
        actions.forget(request.actions)
