"""Requests about the daemon, its settings and its projects."""

import os
import re
import time

import psutil

from axiom_client import __version__
from axiom_client.errors import AxiomError, UsageError
from axiom_client.files import write_atomically
from axiom_client.protocol.daemon import (
    ChangeSetting,
    DaemonInfo,
    ExamineDatabase,
    ExamineIndex,
    GetSettings,
    GetStatus,
    ProjectInfo,
    Register,
    Registered,
    SaveJudgeKey,
    Setting,
    StatusInfo,
    Stop,
    Unregister,
    Unregistered,
)
from axiom_client.protocol.sessions import ListSessions
from axiom_daemon.api.routing import Call, route
from axiom_daemon.api.sessions import list_sessions
from axiom_daemon.capture.github import cursor as cursors
from axiom_daemon.judge import usage
from axiom_daemon.projects import vanished
from axiom_daemon.store import audit, queue, recovery
from axiom_daemon.store.database import Database
from axiom_daemon.worker.supervisor import WorkerFailed
from axiom_shims.home import socket_path

_SESSIONS_LOOKED_AT = 100


@route
async def status(call: Call, request: GetStatus) -> StatusInfo:
    core = call.core
    location = core.registry.locate(call.cwd)
    if request.loads_model:
        core.worker.warm(retry=True)
    model = core.worker.info
    sessions = await list_sessions(call, ListSessions(_SESSIONS_LOOKED_AT)) if location else []

    def gather() -> StatusInfo:
        project, warnings = None, []
        if location:
            place = core.open(location)
            view = place.view
            project = ProjectInfo(
                place.root,
                len(view.active),
                len(place.conflict_log.open_conflicts(view)),
                core.problems(place),
                place.conflict_log.tally(view),
            )
            warnings.append(vanished.report(core.db, place.project.id, view, forget=False))
        warnings += [core.settings.problem, core.guard.loosening.problem, core.store_problem]
        warnings += [
            f"{count:,} could not be indexed yet: {error}" for error, count in queue.failures(core.db, "index").items()
        ]
        warnings += [f"{count:,} not judged yet: {error}" for error, count in queue.failures(core.db, "judge").items()]
        warnings += [
            f"The capture from {source} stopped: {e.problem}" for source, e in cursors.scheduled(core.db) if e.problem
        ]
        warnings += [core.watcher.problem, recovery.report(core.db.path)]
        warnings += [
            f"The project {path} is gone. If it moved, run `axiomctl init` in its new place; "
            "`axiomctl uninstall --missing` forgets this one."
            for path in core.registry.missing()
        ]
        uptime, memory = time.monotonic() - core.started_at, psutil.Process().memory_info().rss
        judge = usage.info(core.db, core.settings.values)
        queued = (0 if core.worker.is_off else queue.length(core.db, "index")) + (judge.waiting if judge else 0)
        return StatusInfo(
            daemon=DaemonInfo(os.getpid(), __version__, round(uptime, 1), memory, socket_path()),
            queue=queued + sum(each.checker.backlog(each.view) for each in core.places()),
            model=model,
            judge=judge,
            project=project,
            agents=[each for each in sessions if each.state == "running"],
            hosts=core.pulse.hosts(),
            pre_tool=core.pulse.times(),
            warnings=list(filter(None, warnings)),
        )

    return await core.store.run(gather)


@route
async def stop(call: Call, request: Stop) -> None:
    call.core.stop()


@route
async def register(call: Call, request: Register) -> Registered:
    core = call.core
    registered = await core.store.run(
        core.registry.register, call.cwd, private=request.private, dry_run=request.dry_run
    )
    if not request.dry_run:
        await call.enter()
    return registered


@route
async def unregister(call: Call, request: Unregister) -> Unregistered:
    core = call.core
    location = core.registry.locate(call.cwd)
    leaving = frozenset(core.registry.missing() if request.missing else [location.project] if location else [])
    remaining = await core.store.run(core.registry.unregister, leaving, dry_run=request.dry_run)
    core.upkeep.set()
    return Unregistered(sorted(leaving), remaining)


@route
async def settings(call: Call, request: GetSettings) -> list[Setting]:
    return call.core.settings.describe()


@route
async def change_setting(call: Call, request: ChangeSetting) -> Setting:
    core = call.core
    setting = await core.store.run(core.settings.change, request.key, request.value)
    await core.store.run(
        audit.record,
        core.db,
        "",
        "setting.changed",
        call.actor,
        setting.key,
        value="" if setting.key == "slack_webhook" else setting.value,
    )
    await core.store.run(queue.retry_now, core.db)
    core.indexer.wake()
    core.judge_wakeup.set()
    return setting


@route
async def save_judge_key(call: Call, request: SaveJudgeKey) -> None:
    core = call.core
    if not re.fullmatch(r"[!-~]{0,500}", key := request.key.strip()):
        raise UsageError("That is not an API key: it should be one word of plain characters.")
    await core.store.run(write_atomically, core.settings.key_path, key.encode(), mode=0o600)
    await core.store.run(queue.retry_now, core.db)
    core.judge_wakeup.set()


@route
async def examine_database(call: Call, request: ExamineDatabase) -> str:
    def examine(db: Database) -> str:
        (found,), *_ = db.run("PRAGMA quick_check(1)")
        if found != "ok":
            raise db.condemn(" ".join(found.split()))
        return str(verdict) if (verdict := audit.verify(db)).fault else ""

    return await call.core.store.read(examine)


@route
async def examine_index(call: Call, request: ExamineIndex) -> int | None:
    core, place = call.core, await call.enter()
    if not core.worker.is_ready:
        return None
    try:
        return len(place.view.live.keys() - await core.indexer.indexed(place.project.id, 60))
    except WorkerFailed as error:
        raise AxiomError(f"The index could not be opened: {error}.") from error
