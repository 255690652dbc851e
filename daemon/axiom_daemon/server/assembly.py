"""Making the daemon's parts, and connecting them to the code that uses them."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from anyio.abc import TaskGroup

from axiom_client.errors import AxiomError
from axiom_client.folders import Folders
from axiom_daemon.background import expiry, github, judge, mending, team, upkeep
from axiom_daemon.enforcement.base.unaccepted import LastComparison
from axiom_daemon.git.threads import forbid_git_here
from axiom_daemon.guard.guard import Guard
from axiom_daemon.hooks.bearing import Bearing
from axiom_daemon.hooks.dispatch import HookDispatcher
from axiom_daemon.requests.dispatch import RequestDispatcher
from axiom_daemon.runtime import pool
from axiom_daemon.runtime.actions import Actions
from axiom_daemon.runtime.judge_queue import JudgeQueue
from axiom_daemon.runtime.parts import Parts
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.runtime.teams import Teams
from axiom_daemon.server.listener import Connections
from axiom_daemon.server.lock import LifetimeLock
from axiom_daemon.server.shutdown import Shutdown
from axiom_daemon.server.shutdown_watch import ShutdownWatch
from axiom_daemon.services.moves import follow_moves
from axiom_daemon.services.updates import Updates
from axiom_daemon.settings import Settings
from axiom_daemon.store.database import Database
from axiom_daemon.store.thread import Store


class Daemon(NamedTuple):
    """What the server runs."""

    tasks: Tasks
    connections: Connections
    background_steps: list[Callable[[], Awaitable[None]]]
    watch: ShutdownWatch
    shutdown: Shutdown


def assemble(db: Database, folders: Folders, lock: LifetimeLock, group: TaskGroup, *, is_service: bool) -> Daemon:
    """Make the daemon. Call it on the event loop."""
    forbid_git_here()
    pool.remove_limit()
    store = Store(db, prepare_thread=forbid_git_here)
    settings = Settings(folders.config)
    tasks = Tasks(group)
    guard = Guard(folders, may_write=True)
    sessions = LiveSessions(store)
    teams = Teams(sessions)
    follow_moves(guard.registry, sessions)
    with contextlib.suppress(AxiomError):  # It is tried again in the background, which logs the cause.
        guard.registry.refresh()
    search = Search(store, settings, folders)
    judge_queue = JudgeQueue(settings)
    projects = OpenProjects(store, guard, judge_queue, on_change=search.indexer.wake)
    updates = Updates(projects, sessions, guard, tasks)
    bearing = Bearing(projects, search, tasks)
    actions = Actions()

    # A handler gets each of these by naming its type in a parameter.
    parts = Parts(
        store,
        settings,
        tasks,
        guard,
        guard.enforcer,
        sessions,
        search,
        judge_queue,
        projects,
        updates,
        bearing,
        teams,
        actions,
        LastComparison(),
    )
    hooks = HookDispatcher(parts, sessions, guard, tasks, projects.needs_upkeep)
    requests = RequestDispatcher(parts, sessions, guard, updates, tasks, actions, projects.needs_upkeep)
    steps = [parts.supply(module.step) for module in (upkeep, judge, github, expiry, mending, team)]
    return Daemon(
        tasks,
        Connections(hooks, requests, tasks),
        [search.worker.run, search.indexer.step, *steps],
        ShutdownWatch(lock, projects, settings, search.worker, tasks, is_service=is_service),
        Shutdown(projects, sessions, guard.enforcer),
    )
