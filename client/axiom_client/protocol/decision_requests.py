"""Requests that record, find, check and settle decisions."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.coordination import Settled
from axiom_client.protocol.decisions import ConflictInfo, DecisionInfo, Draft, Outcome, Problem, Tally
from axiom_client.protocol.enforcement import Derived
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.memories import MemoryInfo


class Added(DecisionInfo, frozen=True, kw_only=True):
    new: bool
    """False when an identical decision was already recorded."""
    conflicts: list[ConflictInfo]
    duplicates: list[ConflictInfo]
    redacted: bool
    derived: Derived = Derived()


class AddDecisions(Request[list[Added]], frozen=True):
    """A person records decisions. All are validated before any is written."""

    drafts: list[Draft]
    validate_only: bool = False
    labels: tuple[str, ...] = ()
    """What to call each draft in an error, such as its file and line."""


class Listing(Struct, frozen=True):
    decisions: list[DecisionInfo]
    problems: list[Problem]
    caveat: str = ""
    """Why the list may be incomplete, if it may."""


class ListDecisions(Request[Listing], frozen=True):
    all: bool = False


EdgeKind = Literal["supersedes", "superseded-by", "contradicts", "duplicates", "relates-to"]


class Edge(Struct, frozen=True):
    kind: EdgeKind
    id: str
    title: str


class Detail(DecisionInfo, frozen=True, kw_only=True):
    conflicts: list[ConflictInfo]
    edges: list[Edge]
    derived: Derived = Derived()


class History(Struct, frozen=True):
    decisions: list[Detail]
    caveat: str


class Timeline(Request[History], frozen=True):
    topic: str


class ShowDecision(Request[Detail], frozen=True):
    id: str
    counts_breaches: bool = True
    """That reads all the code."""


class Search(Request[Listing], frozen=True):
    query: str
    limit: int = 10
    all: bool = False


class Briefing(Struct, frozen=True):
    text: str
    shown: list[str]
    left_out: int


class GetContext(Request[Briefing], frozen=True):
    path: str | None = None


class ConflictList(Struct, frozen=True):
    conflicts: list[ConflictInfo]
    problems: list[Problem]
    tally: Tally


class ListConflicts(Request[ConflictList], frozen=True):
    all: bool = False


class CheckReport(Struct, frozen=True):
    conflicts: list[ConflictInfo]
    problems: list[Problem]
    tally: Tally
    incomplete: list[str]
    """Each part of the check that could not be done, and why."""


class Check(Request[CheckReport], frozen=True):
    """Answers when the queue is empty or cannot move."""

    all: bool = False
    model: str | None = None
    """The judge's model, for this check only."""


class Resolve(Request[Settled], frozen=True):
    id: str
    outcome: Outcome
    keep: str | None = None
    note: str = ""


class Merge(Request[DecisionInfo], frozen=True):
    """Make one decision of two duplicates, with the title of `keep` and all that either says."""

    id: str
    keep: str


class Decide(Request[DecisionInfo], frozen=True):
    """Approve or reject a proposal, or retire a decision."""

    id: str
    status: Literal["active", "rejected", "retired"]


class Agenda(Struct, frozen=True):
    """What waits for a person."""

    conflicts: list[ConflictInfo]
    duplicates: list[ConflictInfo]
    proposals: list[DecisionInfo]
    captured: list[Proposal]
    similar_memories: list[tuple[MemoryInfo, MemoryInfo]]
    due_memories: list[MemoryInfo]


class GetAgenda(Request[Agenda], frozen=True):
    deferred: bool = False


class Restore(Request[list[DecisionInfo]], frozen=True):
    id: str | None
    """None restores every uncommitted decision that vanished."""
