"""Requests to import other tools' records."""

from axiom_client.protocol.exchange import FindSources, GetProgress, Import, ImportReport, Progress, Source
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import import_in_pool, in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks


@route(Role.ANYONE)
async def find_sources(caller: Caller, request: FindSources) -> list[Source]:
    await import_in_pool("axiom_daemon.services.importing")
    from axiom_daemon.imports import sources

    return await in_pool(sources.find, caller.registry.location_for(caller.cwd).root)


@route(Role.ANYONE)
async def import_records(
    caller: Caller, request: Import, projects: OpenProjects, sessions: LiveSessions, enforcer: Enforcer, tasks: Tasks
) -> ImportReport:
    if not request.dry_run:
        caller.require_person()
    await import_in_pool("axiom_daemon.services.importing")
    from axiom_daemon.services.importing import ImportRun

    checkout = await projects.enter_to_write(caller.cwd)
    with tasks.reporting(checkout.root) as report:
        run = ImportRun(projects, sessions, checkout, caller.actor, report, is_dry_run=request.dry_run)
        async with tasks.importing:
            await run.read_and_record(caller.cwd, request.paths, makes_links=request.link)
        return await run.report(enforcer)


@route(Role.ANYONE)
async def progress(caller: Caller, request: GetProgress, tasks: Tasks) -> Progress | None:
    return tasks.progress.get(caller.location.root)
