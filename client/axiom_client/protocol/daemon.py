"""Requests about the daemon, its settings and its projects."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.decisions import Problem, Tally
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.sessions import SessionInfo
from axiom_shims.location import Location

ModelState = Literal["idle", "loading", "downloading", "ready", "unavailable"]


class DaemonInfo(Struct, frozen=True):
    pid: int
    version: str
    uptime_seconds: float
    memory_bytes: int
    socket: str


class ModelInfo(Struct, frozen=True):
    name: str
    state: ModelState
    detail: str = ""
    downloaded_bytes: int = 0
    worker_pid: int | None = None


class ProjectInfo(Struct, frozen=True):
    root: str
    decisions: int
    open_conflicts: int
    problems: list[Problem]
    checked: Tally


class JudgeInfo(Struct, frozen=True):
    """Its use so far today, by UTC."""

    route: str
    model: str
    calls: int
    daily_calls: int
    input_tokens: int
    output_tokens: int
    waiting: int


class HostInfo(Struct, frozen=True):
    name: str
    last_fired: str | None


class HookTimes(Struct, frozen=True):
    """The daemon's own time for its latest pre-tool answers."""

    calls: int
    median_ms: float
    p99_ms: float


class StatusInfo(Struct, frozen=True, kw_only=True):
    daemon: DaemonInfo | None = None
    queue: int = 0
    model: ModelInfo | None = None
    judge: JudgeInfo | None = None
    project: ProjectInfo | None = None
    agents: list[SessionInfo] = []
    """The project's live sessions."""
    hosts: list[HostInfo] = []
    pre_tool: HookTimes | None = None
    warnings: list[str] = []


class GetStatus(Request[StatusInfo], frozen=True):
    loads_model: bool = False


class Stop(Request[None], frozen=True):
    pass


class Registered(Struct, frozen=True):
    location: Location
    is_private: bool
    changes: list[str]
    """One line each, with the files that the first scan writes."""


class Register(Request[Registered], frozen=True):
    """Make the caller's repository or folder a project."""

    private: bool = False
    dry_run: bool = False


class Unregistered(Struct, frozen=True):
    roots: list[str]
    remaining: int


class Unregister(Request[Unregistered], frozen=True):
    missing: bool = False
    """In place of the caller's project, those whose folders are gone."""
    dry_run: bool = False


class Setting(Struct, frozen=True):
    key: str
    value: str | int | float | bool
    default: str | int | float | bool
    meaning: str


class GetSettings(Request[list[Setting]], frozen=True):
    pass


class ChangeSetting(Request[Setting], frozen=True):
    key: str
    value: str | None
    """None restores the default."""


class SaveJudgeKey(Request[None], frozen=True):
    key: str
    """Empty forgets it."""


class ExamineDatabase(Request[str], frozen=True):
    """Answers with what is wrong with the audit chain, or nothing. A corrupt file is a failure, and is then set aside."""


class ExamineIndex(Request[int | None], frozen=True):
    """Answers with how many decisions in force the index lacks, or None while the model is not loaded."""
