"""Checks of the daemon and of what it stores."""

import time
from collections.abc import Iterator

from axiom_client.connection import call, stop_daemon
from axiom_client.doctor.finding import Finding
from axiom_client.errors import AxiomError
from axiom_client.install import service
from axiom_client.protocol.daemon import ExamineDatabase, ExamineIndex, GetStatus, StatusInfo
from axiom_client.protocol.decision_requests import Check
from axiom_client.text import counted
from axiom_shims.lock import running_pid
from axiom_shims.service import is_installed

_ANSWER_SECONDS = 15.0
_MODEL_SECONDS = 600.0


def _service() -> Finding:
    if not is_installed():
        return Finding("Service", "ok", "none; the daemon starts when it is needed")
    if not service.is_available():
        fix = "If this machine runs none: axiomctl service uninstall"
        return Finding("Service", "not checked", "it is installed, but no service manager answers in this shell", fix)
    if problem := service.problem():
        return Finding("Service", "failed", problem, "axiomctl service install", service.install)
    return Finding("Service", "ok", "installed and active")


def _unanswered(check: str, error: AxiomError) -> Finding:
    if running_pid() is None:
        return Finding(check, "failed", str(error), "Mend what that names; `axiomctl logs` has more.")
    return Finding(check, "failed", str(error), "axiomctl stop", stop_daemon)


def _database() -> Finding:
    if broken := call(ExamineDatabase()):
        return Finding(
            "Database",
            "failed",
            f"the audit chain is broken. {broken}",
            "Compare it with an earlier `axiomctl audit export`.",
        )
    return Finding("Database", "ok", "sound, and the audit chain is intact")


def _load_model() -> None:
    call(Check(), seconds=_MODEL_SECONDS)


def _search(status: StatusInfo) -> Iterator[Finding]:
    assert status.model
    model = status.model
    if model.name == "none":
        yield Finding("Model", "ok", "switched off; search goes by keyword")
        return
    if model.state == "unavailable":
        yield Finding("Model", "failed", model.detail, "With the network up: axiomctl check", _load_model)
    else:
        yield Finding(
            "Model",
            "ok" if model.state == "ready" else "not checked",
            f"{model.name}: {model.state}",
            "axiomctl check" * (model.state != "ready"),
        )
    try:
        lacking = call(ExamineIndex()) if status.project else None
    except AxiomError as error:
        yield Finding("Index", "failed", str(error), "axiomctl check", _load_model)
        return
    if lacking is None:
        yield Finding("Index", "not checked", "that needs a project, and the model loaded")
    elif lacking:
        yield Finding(
            "Index", "warning", f"it lacks {counted(lacking, 'decision')} so far", "axiomctl check", _load_model
        )
    else:
        yield Finding("Index", "ok", "it has every decision in force")


def _settled_status() -> StatusInfo:
    """A model that is on disk loads in seconds. A download is not waited for."""
    status, deadline = call(GetStatus(loads_model=True), seconds=_ANSWER_SECONDS), time.monotonic() + 60
    while (
        status.model
        and status.model.state in ("idle", "loading")
        and status.model.name != "none"
        and time.monotonic() < deadline
    ):
        time.sleep(0.2)
        status = call(GetStatus())
    return status


def findings() -> Iterator[Finding]:
    yield _service()
    try:
        status = _settled_status()
    except AxiomError as error:
        yield _unanswered("Socket", error)
        yield from (
            Finding(name, "not checked", "the daemon does not answer")
            for name in ("Database", "Model", "Index", "Records")
        )
        return
    assert status.daemon
    yield Finding("Socket", "ok", f"version {status.daemon.version} answers at {status.daemon.socket}")
    try:
        yield _database()
    except AxiomError as error:
        yield _unanswered("Database", error)
    else:
        yield from _search(status)
    if not status.project:
        yield Finding("Records", "not checked", "this folder is in no project", "axiomctl init")
    elif not status.project.problems:
        yield Finding(
            "Records", "ok", f"{counted(status.project.decisions, 'decision')} in force, and every file can be read"
        )
    for problem in status.project.problems if status.project else ():
        yield Finding("Records", "failed", str(problem), f"Mend {problem.path}, or restore it from git.")
    for warning in status.warnings:
        yield Finding("Daemon", "warning", warning)
