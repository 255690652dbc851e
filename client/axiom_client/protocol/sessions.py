"""Sessions and their handoffs."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.envelope import Request
from axiom_client.text import one_line

_MAX_PART_BYTES = 100


class Handoff(Struct, kw_only=True):
    """Where a session has got to. Hooks keep the first part current; `complete_session` adds the rest."""

    session: str
    host: str
    root: str
    branch: str = ""
    head: str = ""
    started: str
    updated: str = ""
    ended: bool = False
    is_mid_turn: bool = True
    needs_no_reminder: bool = False
    """The agent left a note, or was told once to leave one."""
    task: str = ""
    last_request: str = ""
    files: list[str] = []
    commits: list[str] = []
    pull_requests: list[str] = []
    last_test: str = ""
    decisions: dict[str, str] = {}
    """Titles by id."""
    last_message: str = ""
    summary: str = ""
    next_steps: list[str] = []
    blockers: list[str] = []
    open_questions: list[str] = []
    completed_on: str = ""
    """The branch on which `complete_session` was called. The session may have left it since."""

    def parts(self) -> dict[str, str]:
        """Return the handoff's parts by label, leaving out those that are empty."""
        parts = {
            "Task": self.task,
            "Last request": self.last_request,
            "Summary": self.summary,
            "Next steps": "; ".join(self.next_steps),
            "Blockers": "; ".join(self.blockers),
            "Questions": "; ".join(self.open_questions),
            "Files changed": ", ".join(self.files),
            "Commits": "; ".join(reversed(self.commits)),
            "Pull requests": ", ".join(self.pull_requests),
            "Last test": self.last_test,
            "Decided": "; ".join(self.decisions.values()),
            "Last message": "" if self.summary else self.last_message,
        }
        return {label: text for label, text in parts.items() if text}

    @property
    def has_work(self) -> bool:
        """Whether the session changed, decided or wrote down anything that the next session should hear of."""
        return any((self.files, self.commits, self.decisions, self.summary, self.next_steps, self.pull_requests))


class ListHandoffs(Request[list[Handoff]], frozen=True):
    """List the latest handoffs of this project's sessions that had a task or did some work."""

    limit: int


class SessionInfo(Struct, frozen=True):
    """A session, and what it is working on."""

    id: str
    host: str
    state: str
    started: str
    branch: str
    task: str
    checkout: str
    files: list[str]
    """The files that the session holds now, by a lease or a lock."""
    jobs: list[str]
    """The titles of the jobs that the session has claimed."""

    @property
    def work(self) -> str:
        """The session's task, jobs and files, on one line."""
        labelled_parts = [("", self.task), ("job: ", "; ".join(self.jobs)), ("holds ", ", ".join(self.files))]
        return " | ".join(label + one_line(text, _MAX_PART_BYTES) for label, text in labelled_parts if text)


class ListSessions(Request[list[SessionInfo]], frozen=True):
    """List this project's latest sessions."""

    limit: int


class Step(Struct, frozen=True):
    """An audit event, described for a person."""

    at: str
    actor: str
    session: str
    kind: str
    detail: str


class NextStep(Struct, frozen=True):
    """The first thing that an agent did after a stop, other than reading."""

    step: Literal["call", "approved", "ended"]
    """It made another call; or a person said yes and the same call ran; or its turn ended."""
    tool: str = ""
    command: str = ""
    files: list[str] = []
    was_stopped: bool = False


class TraceSession(Request[list[Step]], frozen=True):
    """List all that the audit trail holds about one session."""

    id: str


class EndSession(Request[str], frozen=True):
    """Free a session's leases and jobs, and stop its tool calls until a person prompts it again.

    `id` may be a prefix. Answers with the session's whole id.
    """

    id: str


class Purge(Request[int], frozen=True):
    """Erase the data of this project's sessions or, with `all`, of every project's. Answers with how many sessions."""

    all: bool = False
