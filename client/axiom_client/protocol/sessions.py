"""Sessions and their handoffs."""

from msgspec import Struct

from axiom_client.protocol.envelope import Request
from axiom_client.text import one_line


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
    """It left a note, or was told once to."""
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

    def parts(self) -> dict[str, str]:
        """Its labelled parts that are not empty."""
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
        return bool(
            self.files or self.commits or self.decisions or self.summary or self.next_steps or self.pull_requests
        )


class ListHandoffs(Request[list[Handoff]], frozen=True):
    limit: int


class SessionInfo(Struct, frozen=True):
    id: str
    host: str
    state: str
    started: str
    branch: str
    task: str
    checkout: str
    files: list[str]
    """Those that it holds now, by a lease or a lock."""
    jobs: list[str]
    """The titles of those that it has claimed."""

    @property
    def work(self) -> str:
        parts = {"": self.task, "job: ": "; ".join(self.jobs), "holds ": ", ".join(self.files)}
        return " | ".join(label + one_line(text, 100) for label, text in parts.items() if text)


class ListSessions(Request[list[SessionInfo]], frozen=True):
    limit: int


class Step(Struct, frozen=True):
    at: str
    actor: str
    session: str
    kind: str
    detail: str


class TraceSession(Request[list[Step]], frozen=True):
    id: str


class EndSession(Request[str], frozen=True):
    """Free what it holds, and stop its tool calls until a person prompts it again. Answers with its whole id."""

    id: str


class Purge(Request[int], frozen=True):
    """Answers with the number of sessions whose data was erased."""

    all: bool = False
