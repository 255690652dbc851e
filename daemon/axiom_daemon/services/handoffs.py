"""Beginning a session, keeping its handoff in step with git, and closing it."""

from axiom_daemon.actor import Actor
from axiom_daemon.git import history
from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services import locks
from axiom_daemon.sessions import handoffs
from axiom_daemon.sessions.session import Session
from axiom_daemon.store import handoffs as stored_handoffs
from axiom_daemon.store import sessions as stored_sessions

_MOST_OTHERS = 20


def begin(sessions: LiveSessions, tasks: Tasks, session: Session) -> None:
    """Store a restored session as running, unless it is, and note the commit that it starts from."""
    if session.is_stored_as_running:
        return
    sessions.store_as_running(session)
    if not session.knows_head:
        tasks.spawn(update_from_git, sessions, session, uncommitted=[])


async def update_from_git(sessions: LiveSessions, session: Session, uncommitted: list[str] | None = None) -> None:
    """Add to a handoff what git knows and no hook saw, and store it.

    A caller that knows the uncommitted files, or needs none, passes them and so spares git a scan of the checkout.
    """
    location = session.location
    if not location.git_dir:
        return
    if session.has_only_read:
        uncommitted = []
    elif uncommitted is None:
        uncommitted = await in_pool(history.uncommitted_paths, location.root)
    of_others = await _files_of_others(sessions, session) if uncommitted else set()
    uncommitted = [path for path in uncommitted if path not in of_others]
    async with session.reading_git:
        last_head = session.handoff.head if session.knows_head else None
        work = await in_pool(handoffs.read_git_work, location, session.handoff.started, last_head, uncommitted)
        handoffs.note_git_work(session.handoff, work)
        session.knows_head = True
    await sessions.save_handoff(session)


async def _files_of_others(sessions: LiveSessions, session: Session) -> set[str]:
    """Return the files that the checkout's other sessions have changed, if those are live or ran beside this one."""
    store = sessions.store
    files: set[str] = set()
    for handoff in await store.run(
        stored_handoffs.recent, store.db, project_id(session.location.project), _MOST_OTHERS
    ):
        ran_beside = handoff.session != session.id and handoff.updated > session.handoff.started
        if ran_beside and handoff.root == session.location.root:
            files.update(handoff.files)
    for other in sessions.table.in_project(session.location.project):
        if other is not session and other.location.root == session.location.root and sessions.table.is_live(other):
            files.update(other.handoff.files)
    return files


async def close(sessions: LiveSessions, session: Session, actor: Actor) -> None:
    """Free all that a session holds, and finish its handoff."""
    store = sessions.store
    session.handoff.ended = True
    session.is_stored_as_running = False
    sessions.closing[session.id] = session.handoff
    sessions.leases.end_edits(session.id)
    store.submit(stored_sessions.note_end, store.db, session.id)
    store.submit(sessions.board(session.location).take_back_from, session.id)
    await locks.release(sessions, sessions.leases.of_session(session.id), actor)
    await sessions.save_step(session, "session.ended", actor)


async def update_after_close(sessions: LiveSessions, session: Session) -> None:
    """Add git's last word to the handoff of a session that has been closed."""
    try:
        await update_from_git(sessions, session, uncommitted=None if session.has_acted else [])
    finally:
        sessions.closing.pop(session.id, None)
