"""Jobs, leases and the notepad."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.protocol.enforcement import Violation
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.sessions import Step
from axiom_client.text import counted, one_line

Priority = Literal["low", "medium", "high", "critical"]
JobState = Literal["ready", "blocked", "claimed", "done", "cancelled"]
JobAction = Literal["post", "claim", "complete", "release", "cancel"]
DEFAULT_LOCK_MINUTES, MAX_LOCK_MINUTES = 30, 480


class JobInfo(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    description: str
    priority: Priority
    state: JobState
    depends_on: list[str]
    waits_for: list[str]
    """Those of its dependencies that are not done."""
    holder: str
    """A host's name, or `person`; for a finished job, whoever finished it."""
    session: str
    outcome: str
    origin: str
    created: str
    updated: str


class ChangeJob(Request[JobInfo | None], frozen=True):
    """Answers None only to a claim of the next job when none is ready. Posting with an id amends that job."""

    action: JobAction
    id: str = ""
    title: str = ""
    description: str | None = None
    priority: Priority | None = None
    depends_on: tuple[str, ...] | None = None
    outcome: str = ""


class ListJobs(Request[list[JobInfo]], frozen=True):
    all: bool = False
    id: str = ""


class LeaseInfo(Struct, frozen=True, kw_only=True):
    path: str
    checkout: str
    kind: Literal["edit", "lock"]
    holder: str
    session: str
    intent: str
    since: str
    until: str
    """Empty for an edit's lease, which ends with the turn."""


class ListLeases(Request[list[LeaseInfo]], frozen=True):
    pass


class ClaimPaths(Request[list[LeaseInfo]], frozen=True):
    paths: tuple[str, ...]
    intent: str
    minutes: int = DEFAULT_LOCK_MINUTES


class ReleasePaths(Request[list[LeaseInfo]], frozen=True):
    """A person ends anyone's leases on these paths, or all of one session's, or all of the project's."""

    paths: tuple[str, ...] = ()
    session: str = ""
    all: bool = False


class PostNote(Request[None], frozen=True):
    text: str


class ReadNotepad(Request[list[Step]], frozen=True):
    limit: int


class Settled(ConflictInfo, frozen=True, kw_only=True):
    built_on_loser: list[Violation]
    job: str | None
    """The job that was posted for that code."""

    @property
    def leftovers(self) -> str:
        found = self.built_on_loser
        places = ", ".join(f"{one_line(each.path)}:{each.line}" for each in found[:15])
        text = (
            f"Still built on the losing decision, in {counted(len(found), 'place')}: {places}. That is job {self.job}."
        )
        return text if found else ""
