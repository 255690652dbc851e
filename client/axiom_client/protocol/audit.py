"""The audit trail, and what is worked out from it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from axiom_client.protocol.envelope import Request
from axiom_client.protocol.sessions import Step


class AuditEvent(Struct, frozen=True):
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
    """The next page of the audit trail, of all projects, after event number `after`."""

    after: int = 0


class AuditVerdict(Struct, frozen=True):
    events: int
    """How many are intact, from the first."""
    first_bad: int | None = None
    fault: Literal["altered", "removed", "reordered"] | None = None
    head: str = ""
    """The hash of the last intact event."""

    def __str__(self) -> str:
        if self.first_bad is None:
            return f"The chain of {self.events:,} events is intact."
        return f"Event {self.first_bad:,} was {self.fault}. Those before it are intact."


class VerifyAudit(Request[AuditVerdict], frozen=True):
    pass


class Entry(Struct, frozen=True):
    seq: int
    step: Step
    subject: str
    hash: str
    payload: str | None


class AuditPage(Struct, frozen=True):
    entries: list[Entry]
    has_more: bool
    kinds: list[str]


class QueryAudit(Request[AuditPage], frozen=True):
    """This project's events, the latest first."""

    session: str = ""
    decision: str = ""
    """Events about it, and those that showed it to an agent."""
    kind: str = ""
    before: int = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


class Known(Struct, frozen=True):
    id: str
    revision: str
    title: str
    has_changed: bool
    """What it says now, or its being in force, differs from what was shown."""


class Knowledge(Struct, frozen=True):
    """What Axiom had shown an agent before it recorded a decision."""

    recorded: Step | None
    steps: list[Step]
    known: list[Known]
    is_purged: bool


class ExplainDecision(Request[Knowledge], frozen=True):
    id: str


class Stops(Struct, frozen=True):
    count: int
    latest: list[Step]


class CountStops(Request[dict[str, Stops]], frozen=True):
    """By the id of the rule or the decision."""


class Digest(Struct, frozen=True, kw_only=True):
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
    days: Annotated[int, Meta(ge=1, le=366)]
