"""Requests to import other tools' records."""

import importlib

from axiom_client.protocol.exchange import FindSources, GetProgress, Import, ImportReport, Progress, Source
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks


@route(Role.ANYONE)
async def find_sources(caller: Caller, request: FindSources) -> list[Source]:
    await _load_importers()
    from axiom_daemon.imports import sources

    return await in_pool(sources.find, caller.registry.location_for(caller.cwd).root)


@route(Role.ANYONE)
async def import_records(
    caller: Caller, request: Import, projects: OpenProjects, sessions: LiveSessions, enforcer: Enforcer, tasks: Tasks
) -> ImportReport:
    if not request.dry_run:
        caller.require_person()
    await _load_importers()
    from axiom_daemon.services.importing import ImportRun

    checkout = await projects.enter_to_write(caller.cwd)
    with tasks.reporting(checkout.root) as report:
        run = ImportRun(projects, sessions, checkout, caller.actor, report, is_dry_run=request.dry_run)
        async with tasks.importing:
            await run.read_and_record(caller.cwd, request.paths)
        return await run.report(enforcer)


@route(Role.ANYONE)
async def progress(caller: Caller, request: GetProgress, tasks: Tasks) -> Progress | None:
    return tasks.progress.get(caller.location.root)


async def _load_importers() -> None:
    """Import the modules off the event loop. Most daemons never import a record, and so never hold them."""
    await in_pool(importlib.import_module, "axiom_daemon.services.importing")
