"""Decisions and conflicts, as clients send and see them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

DecisionType = Literal["architectural", "technical", "product", "constraint"]
Enforcement = Literal["required", "advisory", "informational"]
Status = Literal["proposed", "active", "superseded", "rejected", "retired"]
Confidence = Annotated[float, Meta(ge=0, le=1)]
# How far a decision has been compared with the others.
Checked = Literal["reviewed", "rules only", "pending"]
Outcome = Literal["keep", "dismiss", "defer", "undo"]
ConflictState = Literal["open", "deferred", "dismissed", "resolved", "moot"]


# What code may not contain under a decision. A docstring here would become part of an MCP tool's schema.
class Forbids(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    packages: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()


class Content(Struct, frozen=True, kw_only=True):
    """What a decision says. Two decisions with equal content are the same decision."""

    title: str
    rationale: str = ""
    alternatives: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    type: DecisionType = "technical"
    enforcement: Enforcement = "advisory"
    confidence: Confidence | None = None
    supersedes: tuple[str, ...] = ()
    forbids: Forbids = Forbids()


class Draft(Content, frozen=True, kw_only=True):
    """A decision that has no id yet. The daemon fills in the time and author where they are empty."""

    status: Status = "active"
    created: str = ""
    author: str = ""
    origin: str = ""


class Decision(Draft, frozen=True, kw_only=True):
    """A decision as its file holds it."""

    id: str
    agent: str = ""
    session: str = ""
    branch: str = ""
    imported: str = ""
    """A digest and the status of its source, as last imported."""


class DecisionInfo(Decision, frozen=True, kw_only=True):
    """A decision as one checkout sees it: `status` is the one in force there."""

    revision: str
    file: str
    checked: Checked
    stale: bool = False
    """Its paths once had files, and have none now."""
    superseded_by: str | None = None
    pending_from: str | None = None
    """The worktree that holds the decision, when this checkout does not and so is not bound by it."""


class ConflictInfo(Struct, frozen=True, kw_only=True):
    """A conflict between the decisions whose ids are `a` and `b`."""

    id: str
    a: str
    b: str
    a_title: str
    b_title: str
    state: ConflictState
    reason: str
    kind: str
    found_by: str
    winner: str | None = None
    note: str = ""
    elsewhere: str | None = None
    """The worktree that holds one side, when this checkout does not."""

    @property
    def loser(self) -> str | None:
        """The id of the decision that a ruling went against, or None if neither side has won."""
        if self.winner == self.a:
            return self.b
        if self.winner == self.b:
            return self.a
        return None


class CheckTally(Struct, frozen=True):
    """How far the active decisions have been checked."""

    reviewed: int = 0
    rules_only: int = 0
    pending: int = 0

    def __str__(self) -> str:
        return f"{self.reviewed:,} reviewed, {self.rules_only:,} rules only, {self.pending:,} pending"


class Problem(Struct, frozen=True):
    """A file that could not be read."""

    path: str
    line: int | None
    message: str

    def __str__(self) -> str:
        if self.line:
            return f"{self.path}:{self.line}: {self.message}"
        return f"{self.path}: {self.message}"
