"""Requests for a surface that shows a part of a large project at a time, and follows it as it changes."""

from typing import Annotated

from msgspec import Meta, Struct

from axiom_client.protocol.decision_requests import EdgeKind
from axiom_client.protocol.decisions import Content, DecisionInfo, DecisionType, Enforcement, Status
from axiom_client.protocol.envelope import Request


class CheckoutInfo(Struct, frozen=True):
    id: str
    root: str
    shown_root: str
    name: str
    branch: str
    is_worktree: bool
    open_conflicts: int | None = None
    proposals: int | None = None


class ListCheckouts(Request[list[CheckoutInfo]], frozen=True):
    """Of all the user's projects. Counting reads each of them."""

    with_counts: bool = False


class AwaitChange(Request[str], frozen=True):
    """Answers with the daemon's version of events, once that differs from `seen` or some seconds have passed."""

    seen: str = ""


class DecisionPage(Struct, frozen=True):
    decisions: list[DecisionInfo]
    total: int
    by_status: dict[str, int]
    caveat: str


class BrowseDecisions(Request[DecisionPage], frozen=True):
    """The newest first or, with a query, the closest."""

    query: str = ""
    status: Status | None = None
    type: DecisionType | None = None
    enforcement: Enforcement | None = None
    min_confidence: float | None = None
    is_unapproved: bool = False
    """Only those that agents recorded in the last day, and that no person has approved."""
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class EditDecision(Request[DecisionInfo], frozen=True):
    id: str
    revision: str
    """The one that the person was looking at."""
    content: Content


class Version(Struct, frozen=True):
    seen: str
    revision: str
    status: Status
    content: Content


class ListVersions(Request[list[Version]], frozen=True):
    id: str


class Node(Struct, frozen=True, array_like=True):
    id: str
    title: str
    status: Status
    type: DecisionType
    area: str
    created: str


class Graph(Struct, frozen=True):
    nodes: list[Node]
    """The oldest first."""
    edges: list[tuple[EdgeKind, str, str]]


class GetGraph(Request[Graph], frozen=True):
    pass


class GetSoul(Request[dict[str, str]], frozen=True):
    pass
