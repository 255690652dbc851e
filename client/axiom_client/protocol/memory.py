"""Requests that record, find, check and settle decisions."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.decisions import ConflictInfo, DecisionInfo, Draft, Problem
from axiom_client.protocol.envelope import Request


class Added(DecisionInfo, frozen=True, kw_only=True):
    new: bool
    """False when an identical decision was already recorded."""
    conflicts: list[ConflictInfo]
    redacted: bool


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


class Detail(DecisionInfo, frozen=True, kw_only=True):
    conflicts: list[ConflictInfo]


class ShowDecision(Request[Detail], frozen=True):
    id: str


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


class ListConflicts(Request[ConflictList], frozen=True):
    all: bool = False


class CheckReport(Struct, frozen=True):
    conflicts: list[ConflictInfo]
    problems: list[Problem]
    reviewed: int
    rules_only: int
    pending: int
    incomplete: list[str]
    """Each part of the check that could not be done, and why."""


class Check(Request[CheckReport], frozen=True):
    """Answers when the queue is empty or cannot move."""

    all: bool = False


class Resolve(Request[ConflictInfo], frozen=True):
    id: str
    outcome: Literal["keep", "dismiss", "defer"]
    keep: str | None = None
    note: str = ""


class Restore(Request[list[DecisionInfo]], frozen=True):
    id: str | None
    """None restores every uncommitted decision that vanished."""
