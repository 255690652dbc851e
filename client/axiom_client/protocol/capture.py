"""Proposals: what Axiom noticed by itself."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import Request

ProposalKind = Literal["decision", "feedback", "pattern", "glossary"]


class Proposal(Struct, frozen=True):
    id: str
    draft: Draft
    quote: str
    """The evidence for it."""
    kind: ProposalKind = "decision"
    """For a memory or a glossary entry, only the draft's title, rationale and origin count."""


class DecideProposal(Request[str | None], frozen=True):
    """Answers with the id of the record that approving it made."""

    id: str
    approve: bool


class Captured(Struct, frozen=True):
    found: int
    proposed: int


class CaptureGit(Request[Captured], frozen=True):
    since: str = ""
