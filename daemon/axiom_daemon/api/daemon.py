"""Requests about the daemon, its settings and its projects."""

import os
import time

import psutil

from axiom_client import __version__
from axiom_client.protocol.daemon import (
    AuditEvent,
    AuditVerdict,
    ChangeSetting,
    DaemonInfo,
    GetSettings,
    GetStatus,
    ProjectInfo,
    ReadAudit,
    Register,
    Setting,
    StatusInfo,
    Stop,
    Unregister,
    Unregistered,
    VerifyAudit,
)
from axiom_daemon.api.routing import Call, route
from axiom_daemon.guard import blocks
from axiom_daemon.projects import vanished
from axiom_daemon.store import audit, queue
from axiom_shims.home import socket_path


@route
async def status(call: Call, request: GetStatus) -> StatusInfo:
    core = call.core
    location = core.registry.locate(call.cwd)
    model = core.worker.info

    def gather() -> StatusInfo:
        project, warnings = None, []
        if location:
            place = core.open(location)
            view = place.view
            project = ProjectInfo(
                place.root, len(view.active), len(place.ledger.open_conflicts(view)), core.problems(place)
            )
            warnings.append(vanished.report(core.db, place.project.id, view, forget=False))
        warnings += [core.settings.problem, core.guard.loosening.problem, core.store_problem]
        warnings += [
            f"{count:,} could not be indexed yet: {error}" for error, count in queue.failures(core.db, "index").items()
        ]
        uptime, memory = time.monotonic() - core.started_at, psutil.Process().memory_info().rss
        queued = 0 if core.worker.is_off else queue.length(core.db)
        return StatusInfo(
            daemon=DaemonInfo(os.getpid(), __version__, round(uptime, 1), memory, socket_path()),
            queue=queued + sum(each.checker.backlog(each.view) for each in core.places()),
            model=model,
            project=project,
            warnings=list(filter(None, warnings)),
        )

    return await core.store.run(gather)


@route
async def stop(call: Call, request: Stop) -> None:
    call.core.stop()


@route
async def register(call: Call, request: Register) -> list[str]:
    core = call.core
    changes = await core.store.run(core.registry.register, call.cwd, private=request.private, dry_run=request.dry_run)
    if not request.dry_run:
        await call.enter()
    return changes


@route
async def unregister(call: Call, request: Unregister) -> Unregistered:
    core = call.core
    location = core.registry.locate(call.cwd)
    leaving = core.registry.paths if request.all else frozenset([location.project] if location else [])
    await core.store.run(core.registry.unregister, leaving)
    core.upkeep.set()
    return Unregistered(sorted(path.removesuffix("/.git") for path in leaving), len(core.registry.paths))


@route
async def settings(call: Call, request: GetSettings) -> list[Setting]:
    return call.core.settings.describe()


@route
async def change_setting(call: Call, request: ChangeSetting) -> Setting:
    core = call.core
    setting = await core.store.run(core.settings.change, request.key, request.value)
    await core.store.run(audit.record, core.db, "", "setting.changed", call.actor, setting.key, value=setting.value)
    core.indexer.wake()
    return setting


@route
async def read_audit(call: Call, request: ReadAudit) -> list[AuditEvent]:
    await call.core.store.run(blocks.take_in, call.core.db)
    return await call.core.store.run(audit.page, call.core.db, request.after)


@route
async def verify_audit(call: Call, request: VerifyAudit) -> AuditVerdict:
    return await call.core.store.run(audit.verify, call.core.db)
