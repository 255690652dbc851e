"""Requests for a surface that shows a part of a large project at a time, and follows it as it changes."""

from typing import Annotated

from msgspec import Meta, Struct

from axiom_client.protocol.decision_requests import EdgeKind
from axiom_client.protocol.decisions import Content, DecisionInfo, DecisionType, Enforcement, Status
from axiom_client.protocol.envelope import Request


class CheckoutInfo(Struct, frozen=True):
    """A project's main checkout, or one of its worktrees. The counts are None unless they were asked for."""

    id: str
    root: str
    shown_root: str
    name: str
    branch: str
    is_worktree: bool
    open_conflicts: int | None = None
    proposals: int | None = None


class ListCheckouts(Request[list[CheckoutInfo]], frozen=True):
    """List the checkouts of all the user's projects. `with_counts` is slow, since it reads each checkout."""

    with_counts: bool = False


class AwaitChange(Request[str], frozen=True):
    """Wait until the daemon's change marker differs from `seen`, or for some seconds. Answers with the current marker."""

    seen: str = ""


class DecisionPage(Struct, frozen=True):
    """A page of the decisions that match a filter, with counts for the pages that are not shown."""

    decisions: list[DecisionInfo]
    total: int
    by_status: dict[str, int]
    caveat: str


class BrowseDecisions(Request[DecisionPage], frozen=True):
    """Get a page of the decisions that match these filters: the newest first or, with a query, the closest."""

    query: str = ""
    status: Status | None = None
    type: DecisionType | None = None
    enforcement: Enforcement | None = None
    min_confidence: float | None = None
    is_unapproved: bool = False
    """Keeps only the decisions that agents recorded in the last day, and that no person has approved."""
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class EditDecision(Request[DecisionInfo], frozen=True):
    """Replace what a decision says, unless the decision has changed since `revision`."""

    id: str
    revision: str
    """The revision that the person was looking at."""
    content: Content
    unlink: bool = False
    """Whether it should stop following its rule file or ADR."""


class Version(Struct, frozen=True):
    """What a decision said when the daemon saw it at the time `seen`."""

    seen: str
    revision: str
    status: Status
    content: Content


class ListVersions(Request[list[Version]], frozen=True):
    """List the versions of a decision that this daemon has seen."""

    id: str


class Node(Struct, frozen=True, array_like=True):
    """A decision in the graph. `area` is the folder that its first path is in."""

    id: str
    title: str
    status: Status
    type: DecisionType
    area: str
    created: str


class Graph(Struct, frozen=True):
    """A project's decisions and the links between them. An edge is its kind and two decisions' ids."""

    nodes: list[Node]
    """The oldest first."""
    edges: list[tuple[EdgeKind, str, str]]


class GetGraph(Request[Graph], frozen=True):
    """Get all of this checkout's decisions and the links between them."""


class GetSoul(Request[dict[str, str]], frozen=True):
    """Get the text of each of the soul's files, by its path under `.axiom/`."""
