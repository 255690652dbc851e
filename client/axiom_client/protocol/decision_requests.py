"""Requests that record, find, check and settle decisions."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.checks import CheckInfo, WaiverInfo
from axiom_client.protocol.coordination import SettledConflict
from axiom_client.protocol.decisions import (
    CheckTally,
    ConflictInfo,
    ConflictState,
    DecisionInfo,
    Draft,
    Problem,
    Rewording,
    Settlement,
)
from axiom_client.protocol.enforcement import DerivedChecks
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.memories import MemoryInfo


class AddedDecision(DecisionInfo, frozen=True, kw_only=True):
    """A decision that was just recorded, with what checking it found."""

    new: bool
    """False when an identical decision was already recorded."""
    conflicts: list[ConflictInfo]
    duplicates: list[ConflictInfo]
    redacted: bool
    derived: DerivedChecks = DerivedChecks()


class AddDecisions(Request[list[AddedDecision]], frozen=True):
    """Record decisions for a person. All are validated before any is written."""

    drafts: list[Draft]
    validate_only: bool = False
    labels: tuple[str, ...] = ()
    """What to call each draft in an error, such as its file and line."""
    personal: bool = False
    """Whether they are the user's own, for every project."""
    counts_breaches: bool = True
    """For a single decision, count the places that break it, which means reading all the code."""


class Listing(Struct, frozen=True):
    """Some decisions, and the files that could not be read."""

    decisions: list[DecisionInfo]
    problems: list[Problem]
    caveat: str = ""
    """Why the list may be incomplete, if it may."""


class ListDecisions(Request[Listing], frozen=True):
    """List the active decisions or, with `all`, those of every status. The oldest come first."""

    all: bool = False
    personal: bool = False
    """Whether to list only the user's personal decisions. Otherwise they follow the project's."""


EdgeKind = Literal["supersedes", "superseded-by", "contradicts", "duplicates", "relates-to"]


class Edge(Struct, frozen=True):
    """A link from one decision to the decision with this id and title."""

    kind: EdgeKind
    id: str
    title: str


class DecisionDetail(DecisionInfo, frozen=True, kw_only=True):
    """A decision with its conflicts, its links and what it forbids."""

    conflicts: list[ConflictInfo]
    edges: list[Edge]
    derived: DerivedChecks = DerivedChecks()
    checks: tuple[CheckInfo, ...] = ()
    waivers: tuple[WaiverInfo, ...] = ()


class History(Struct, frozen=True):
    """The decisions on a topic, with all that they replaced, gave way to or conflicted with. The oldest come first."""

    decisions: list[DecisionDetail]
    caveat: str


class Timeline(Request[History], frozen=True):
    """Trace how the decisions on a topic changed."""

    topic: str


class ShowDecision(Request[DecisionDetail], frozen=True):
    """Get one decision in detail."""

    id: str
    counts_breaches: bool = True
    """Count the places that break the decision, which means reading all the code."""


class Search(Request[Listing], frozen=True):
    """Find the decisions in force that are closest to a query. `all` searches those of every status."""

    query: str
    limit: int = 10
    all: bool = False


class Briefing(Struct, frozen=True):
    """A briefing's text, the ids of the decisions in it, and how many decisions did not fit."""

    text: str
    shown: list[str]
    left_out: int


class GetContext(Request[Briefing], frozen=True):
    """Get the briefing that an agent would get or, with `path`, the decisions that bind that file."""

    path: str | None = None


class ConflictList(Struct, frozen=True):
    conflicts: list[ConflictInfo]
    problems: list[Problem]
    tally: CheckTally


class ListConflicts(Request[ConflictList], frozen=True):
    """List the conflicts that wait for a person or, with `all`, those in every state."""

    all: bool = False


class CheckReport(Struct, frozen=True):
    """The conflicts after a check, and how far the check got."""

    conflicts: list[ConflictInfo]
    problems: list[Problem]
    tally: CheckTally
    incomplete: list[str]
    """Each part of the check that could not be done, and why."""
    reviews_written: int = 0
    with_teammates: int = 0
    """How many conflicts with teammates' unmerged decisions there are besides. Those bind nobody here."""


class Check(Request[CheckReport], frozen=True):
    """Check the unchecked decisions for conflicts or, with `all`, every decision afresh.

    Answers when the judge's queue is empty or cannot move.
    """

    all: bool = False
    model: str | None = None
    """The judge's model, for this check only."""


class Resolve(Request[SettledConflict], frozen=True):
    """Rule on a conflict, or undo a ruling."""

    id: str
    outcome: Settlement
    keep: str | None = None
    """The id of the side that wins, stands as an exception or is amended."""
    note: str = ""
    rewording: Rewording = Rewording()
    """What an amendment changes, or an exception's paths."""
    state_seen: ConflictState | None = None
    """If given, nothing is ruled unless the conflict is still in this state."""
    words_seen: Rewording = Rewording()
    """Nor unless the side still has these words."""


class Merge(Request[DecisionInfo], frozen=True):
    """Make one decision of two duplicates, with the title of `keep` and all that either says."""

    id: str
    keep: str


class Decide(Request[DecisionInfo], frozen=True):
    """Approve or reject a proposal, or retire a decision."""

    id: str
    status: Literal["active", "rejected", "retired"]
    revision_seen: str = ""
    """If given, nothing is done if the decision has changed."""


class Agenda(Struct, frozen=True):
    """What waits for a person."""

    conflicts: list[ConflictInfo]
    duplicates: list[ConflictInfo]
    proposals: list[DecisionInfo]
    captured: list[Proposal]
    similar_memories: list[tuple[MemoryInfo, MemoryInfo]]
    due_memories: list[MemoryInfo]
    checks: list[CheckInfo] = []
    """Those that are noisy, or whose paths have gone."""
    reworded: list[DecisionInfo] = []
    """The decisions whose rule file or ADR now says something else."""


class GetAgenda(Request[Agenda], frozen=True):
    """List what waits for a person's review. `deferred` includes the conflicts that a person put off."""

    deferred: bool = False


class Restore(Request[list[DecisionInfo]], frozen=True):
    """Put a decision back in force, whether it lost a conflict, was retired or its file is gone."""

    id: str | None
    """None restores every uncommitted decision that vanished."""
