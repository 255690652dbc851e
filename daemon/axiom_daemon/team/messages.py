"""The requests that a member's daemon posts to the team server, each to the path that `path_of` gives."""

import re
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct

from axiom_client.protocol.audit import AuditEvent
from axiom_client.protocol.browsing import Link
from axiom_client.protocol.checks import WaiverInfo
from axiom_client.protocol.coordination import ChangeJob, JobInfo
from axiom_client.protocol.decisions import Decision, HeldBy
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.memories import Memory
from axiom_client.protocol.team import TeamRole
from axiom_client.protocol.upkeep import CheckFile
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.teammates import MOST_UNMERGED
from axiom_daemon.coordination.leases import Lease
from axiom_daemon.coordination.locks import MOST_LOCKS
from axiom_daemon.coordination.presence import Presence
from axiom_daemon.store.team import PartName

MACHINE_HEADER = "axiom-machine"
MOST_EVENTS = 200
MOST_JOBS = 20
MOST_SESSIONS = 50
MOST_RELEASED = 1000
LONGEST_WAIT_SECONDS = 25
_Key = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"\A[ -~]*\Z")]
_Pattern = Annotated[str, Meta(min_length=1, max_length=1000, pattern=r"\A[^\x00]*\Z")]
_Count = Annotated[int, Meta(ge=0, lt=1 << 62)]


def path_of(request_type: type) -> str:
    """Return the path for a kind of request, such as `/v1/claim-locks`."""
    words = re.findall("[A-Z][a-z]*", request_type.__name__)
    return f"/v1/{'-'.join(words).lower()}"


class Welcome(Struct, frozen=True):
    """Who the server takes a machine for."""

    project: str
    member: str
    role: TeamRole
    is_agent: bool
    machine: str
    """The id that this machine's holders and events carry. Only its member can act under it."""
    is_new: bool = False
    """Whether this joining made the project."""


class Join(Request[Welcome], frozen=True):
    """Find the project that has one of these marks, the first for choice, or else make it."""

    marks: Annotated[list[_Key], Meta(max_length=4)]
    name: str
    is_name_chosen: bool = False
    """Whether a person gave the name, which then finds the project whatever its marks."""
    is_to_push: bool = False
    """If so, a token that may not push is refused before it makes a project."""


class Leave(Request[None], frozen=True):
    """Free all that this machine holds."""


class Cursor(Struct, frozen=True):
    """How far a replica has got in a project."""

    seq: _Count = 0
    hash: Annotated[str, Meta(pattern=r"\A[0-9a-f]{0,64}\Z")] = ""
    """The number and hash of the last event."""
    version: _Count = 0
    """The number of the last change to a part."""


class Part(Struct, frozen=True):
    """One machine's locks, sessions or unmerged decisions, which are always replaced whole."""

    machine: str
    name: PartName
    member: str
    version: int
    content: Raw
    """A list of `Lease`, `Presence` or `Decision`."""


class News(Struct, frozen=True):
    """What has changed since a cursor."""

    cursor: Cursor
    events: list[AuditEvent] = []
    jobs: list[JobInfo] = []
    """Those that the events are about, as they are now."""
    parts: list[Part] = []
    has_more: bool = False
    has_diverged: bool = False
    """The server's trail does not hold the cursor's event, so the replica must start again."""


class Pull(Request[News], frozen=True):
    """Get what has changed since a cursor, waiting up to `seconds` for something to."""

    cursor: Cursor
    seconds: Annotated[int, Meta(ge=0, le=LONGEST_WAIT_SECONDS)] = 0


class SharedEvent(Struct, frozen=True):
    """An event of a member's own trail, cut down to what `events.py` lets out."""

    key: _Key
    """The same each time that it is sent, so that it arrives once."""
    at: _Key
    kind: _Key
    actor: Actor
    subject: Annotated[str, Meta(max_length=200)]
    payload: dict[str, Any]


class SendEvents(Request[None], frozen=True):
    events: Annotated[list[SharedEvent], Meta(max_length=MOST_EVENTS)]


class Jobs(Struct, frozen=True):
    """Jobs as they stood after event number `seq`."""

    seq: int
    jobs: list[JobInfo]


class ChangeBoard(Request[Jobs], frozen=True):
    """Change a job. No job is in the answer if none was ready to claim."""

    key: _Key
    change: ChangeJob
    actor: Actor


class BroughtJob(Struct, frozen=True):
    """A job that was posted or changed on a member's machine."""

    job: JobInfo
    poster: Actor
    actor: Actor
    """Who changed it last."""
    base: str = ""
    """The job's `updated` when the machine last had it from the server."""


class BringJobs(Request[Jobs], frozen=True):
    """Take in jobs, each after those that it depends on."""

    jobs: Annotated[list[BroughtJob], Meta(max_length=MOST_JOBS)]


class ClaimLocks(Request[Part], frozen=True):
    """Lock all of these patterns, or none. Answers with all of this machine's locks."""

    patterns: Annotated[list[_Pattern], Meta(max_length=MOST_LOCKS)]
    intent: str
    minutes: int
    actor: Actor


class LockId(Struct, frozen=True):
    machine: str
    session: str
    pattern: str
    version: int
    """Tells a lock from a later one on the same pattern, which a delayed release must leave alone."""

    @classmethod
    def of(cls, lock: Lease) -> "LockId":
        return cls(lock.holder.machine, lock.holder.session, lock.target.pattern, lock.team_version)


class ReleaseLocks(Request[list[Part]], frozen=True):
    """End locks. Only a person may end another machine's. Answers with the locks that their machines have left."""

    locks: Annotated[list[LockId], Meta(max_length=MOST_RELEASED)]
    actor: Actor


class ShareSessions(Request[None], frozen=True):
    sessions: Annotated[list[Presence], Meta(max_length=MOST_SESSIONS)]


class ShareDecisions(Request[None], frozen=True):
    decisions: Annotated[list[Decision], Meta(max_length=MOST_UNMERGED)]


class Knowledge(Struct, frozen=True):
    """The records of one commit, each decision with the status that it has there."""

    branch: Annotated[str, Meta(max_length=300)]
    commit: _Key
    committed_at: Annotated[int, Meta(ge=0, lt=1 << 37)]
    decisions: list[Decision]
    memories: list[Memory]
    soul: dict[str, str]
    files: dict[str, str] = {}
    """By a decision's or a memory's id, its file under `.axiom/`."""
    held_by: dict[str, HeldBy] = {}
    links: list[Link] = []
    checks: list[CheckFile] = []
    waivers: list[WaiverInfo] = []


class Push(Request[None], frozen=True):
    knowledge: Knowledge
    force: bool = False
