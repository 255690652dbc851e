"""The audit trail, and what is worked out from it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from axiom_client.protocol.browsing import Mention
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.sessions import Step


class AuditEvent(Struct, frozen=True):
    """A row of the audit trail. `digest` is the hash of `payload`, which is None once a purge has erased it."""

    seq: int
    at: str
    project: str
    kind: str
    actor: str
    session: str
    subject: str
    digest: str
    hash: str
    payload: str | None


class ReadAudit(Request[list[AuditEvent]], frozen=True):
    """Get the next page of the audit trail, of all projects, after event number `after`."""

    after: int = 0


class AuditVerdict(Struct, frozen=True):
    """Whether the audit trail's hash chain is intact and, if not, where and how it breaks."""

    events: int
    """How many events are intact, from the first."""
    first_bad: int | None = None
    fault: Literal["altered", "removed", "reordered"] | None = None
    head: str = ""
    """The hash of the last intact event."""

    def __str__(self) -> str:
        if self.first_bad is None:
            return f"The chain of {self.events:,} events is intact."
        if self.first_bad == 1:
            return f"Event 1 was {self.fault}."
        return f"Event {self.first_bad:,} was {self.fault}. Those before it are intact."


class VerifyAudit(Request[AuditVerdict], frozen=True):
    """Check the hash chain of the whole audit trail."""


class AuditEntry(Struct, frozen=True):
    """An audit event, described for a person."""

    event: AuditEvent
    at: str
    """When it happened, which for a teammate's may be before it was recorded."""
    sentence: list[str | Mention]
    """What its actor did."""
    quote: str
    command: str


class AuditPage(Struct, frozen=True):
    """A page of a project's audit events, with the kinds of event that the project has."""

    entries: list[AuditEntry]
    has_more: bool
    kinds: list[str]
    tasks: dict[str, str]
    """What each session on the page was asked to do."""


class QueryAudit(Request[AuditPage], frozen=True):
    """Get a page of this project's audit events, the latest first. An empty filter matches every event."""

    session: str = ""
    member: str = ""
    subject: str = ""
    text: Annotated[str, Meta(max_length=1000)] = ""
    """Keeps the events that hold this in any case, or are about a record whose title does."""
    kind: str = ""
    with_routine: bool = False
    """Whether to include what Axiom does by itself all day, such as briefing an agent or reading a file."""
    before: Annotated[int, Meta(ge=0, lt=1 << 62)] = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


class ShownRecord(Struct, frozen=True):
    """A decision or memory, at the revision that an agent was shown."""

    id: str
    revision: str
    title: str
    has_changed: bool
    """The record has been edited since it was shown, or is no longer in force."""


class DecisionProvenance(Struct, frozen=True):
    """What Axiom had shown an agent before it recorded a decision."""

    recorded: Step | None
    steps: list[Step]
    known: list[ShownRecord]
    is_purged: bool


class ExplainDecision(Request[DecisionProvenance], frozen=True):
    """Find out what the agent that recorded a decision had been shown by then."""

    id: str


class CountStops(Request[dict[str, int]], frozen=True):
    """Count the calls that the guard stopped in this project, by the id of the rule or the decision."""


class Digest(Struct, frozen=True, kw_only=True):
    """What happened in a project over a period."""

    project: str
    since: str
    until: str
    decisions: list[str]
    conflicts_found: int
    rulings: list[str]
    open_conflicts: list[str]
    blocks: int
    blocks_by_rule: dict[str, int]
    overrides: int
    drift: dict[str, int]
    """The places in today's code that break each decision."""
    sessions: int
    briefings: int
    injections: int
    context_bytes: int
    caveats: list[str]


class GetDigest(Request[Digest], frozen=True):
    """Summarise the last `days` days of this project."""

    days: Annotated[int, Meta(ge=1, le=366)]
