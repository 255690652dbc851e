"""Proposals: what Axiom noticed by itself."""

from typing import Literal

from msgspec import Struct, field

from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.rules import Rule

ProposalKind = Literal["decision", "feedback", "pattern", "glossary"]


class Proposal(Struct, frozen=True):
    id: str
    draft: Draft
    quote: str
    """The evidence for it."""
    kind: ProposalKind | Literal["rule"] = "decision"
    """For a memory or a glossary entry, only the draft's title, rationale and origin count."""
    rule: Rule | None = None


class DecideProposal(Request[str | None], frozen=True):
    """Answers with the id of the record that approving it made."""

    id: str
    approve: bool


class Captured(Struct, frozen=True):
    found: int
    proposed: int
    queued: int = 0
    """Texts that wait for the judge."""
    stopped: str = ""
    """Why it did not finish. Running it again goes on from there."""


class CaptureGit(Request[Captured], frozen=True):
    since: str = ""


class CaptureGitHub(Request[Captured], frozen=True):
    repository: str = ""
    since: str = ""
    every_hours: int | None = None
    """Also set the schedule; 0 ends it."""
    variables: dict[str, str] = field(default_factory=dict)
    """The caller's own, of those that may hold a token."""


TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
