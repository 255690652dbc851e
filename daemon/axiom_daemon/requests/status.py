"""`axiomctl status`."""

import os
import time
from collections import Counter

import psutil
from msgspec.structs import replace

from axiom_client import __version__, repairs
from axiom_client.errors import AxiomError
from axiom_client.install.launcher import mend_launcher
from axiom_client.protocol.daemon import DaemonInfo, GetStatus, ProjectInfo, StatusInfo
from axiom_client.protocol.sessions import SessionInfo
from axiom_client.text import counted
from axiom_daemon.capture.github import cursor as cursors
from axiom_daemon.guard.guard import Guard
from axiom_daemon.judge import usage
from axiom_daemon.projects import vanished
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.runtime.teams import Teams
from axiom_daemon.services.check_listing import how_held
from axiom_daemon.services.sessions import running_sessions
from axiom_daemon.services.team import receiving
from axiom_daemon.settings import Settings
from axiom_daemon.store import queue, recovery
from axiom_daemon.store.database import Database
from axiom_shims.home import socket_path


@route(Role.ANYONE)
async def status(
    caller: Caller,
    request: GetStatus,
    projects: OpenProjects,
    sessions: LiveSessions,
    search: Search,
    settings: Settings,
    guard: Guard,
    tasks: Tasks,
    teams: Teams,
) -> StatusInfo:
    store = projects.store
    if request.loads_model:
        search.worker.warm(retry=True)
    project = None
    agents: list[SessionInfo] = []
    warnings = await in_pool(_mend, guard)
    if location := caller.registry.locate(caller.cwd):
        checkout = await projects.open(location)
        held = await in_pool(how_held, guard.enforcer, location, has_judge=projects.judge.is_on)
        project = replace(await _project_info(projects, checkout), held_by=dict(Counter(held.values())))
        agents = await running_sessions(sessions, location)
        if reworded := checkout.view.reworded:
            warnings.append(
                f"The source of {counted(len(reworded), 'decision')} has been reworded. Run `axiomctl review`."
            )
        warnings.append(receiving.warning_of(teams.of(location)))
        warnings.append(await store.run(vanished.report, store.db, checkout.project.id, checkout.view))

    judge = await store.run(usage.info, store.db, settings.values)
    warnings += [settings.problem, *guard.state_problems(), projects.store_problem, projects.watcher.problem]
    warnings.append(teams.memberships.problem)
    warnings += await store.run(_stored_warnings, store.db)
    warnings += [_gone(path) for path in caller.registry.missing()]
    queued = await store.run(_count_queued, projects, is_indexing=not search.worker.is_off)
    uptime = round(time.monotonic() - tasks.started_at, 1)
    return StatusInfo(
        daemon=DaemonInfo(os.getpid(), __version__, uptime, psutil.Process().memory_info().rss, socket_path()),
        queue=queued + judge.waiting if judge else queued,
        model=search.worker.info,
        judge=judge,
        project=project,
        agents=agents,
        hosts=sessions.stats.hosts(),
        pre_tool=sessions.stats.times(),
        warnings=[warning for warning in warnings if warning],
    )


def _mend(guard: Guard) -> list[str]:
    """Mend the launcher and the list of projects, and say what has been mended lately or could not be."""
    guard.registry.look_for_missing()
    try:
        mend_launcher()
        guard.registry.refresh()
    except AxiomError as error:
        return [f"One of Axiom's own files could not be brought up to date. {error}"]
    return repairs.recent()


async def _project_info(projects: OpenProjects, checkout: OpenCheckout) -> ProjectInfo:
    problems = await projects.problems(checkout)

    def gather() -> ProjectInfo:
        view = checkout.view
        log = checkout.conflict_log
        open_count = len(log.open_conflicts(view)) + len(checkout.conflicts_with_teammates())
        return ProjectInfo(checkout.root, len(view.active), open_count, problems, log.tally(view), log.set_aside(view))

    return await projects.store.run(gather)


def _stored_warnings(db: Database) -> list[str]:
    warnings = [f"{count:,} could not be indexed yet: {error}" for error, count in queue.failures(db, "index").items()]
    warnings += [f"{count:,} not judged yet: {error}" for error, count in queue.failures(db, "judge").items()]
    for source, cursor in cursors.scheduled(db):
        if cursor.problem:
            warnings.append(f"The capture from {source} stopped: {cursor.problem}")
    return [*warnings, recovery.report(db.path)]


def _count_queued(projects: OpenProjects, *, is_indexing: bool) -> int:
    """Count the decisions that wait for the conflict rules, and the records that wait for the index."""
    queued = sum(checkout.finder.backlog(checkout.view) for checkout in projects.checkouts())
    if is_indexing:
        queued += queue.length(projects.store.db, "index")
    return queued


def _gone(path: str) -> str:
    return (
        f"The project {path} is gone. If it moved, the next hook or command in its new place finds it; "
        "`axiomctl uninstall --missing` forgets this one."
    )
