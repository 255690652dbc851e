"""Proposals: what Axiom noticed by itself."""

from typing import Literal

from msgspec import Struct, field

from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.rules import Rule

ProposalKind = Literal["decision", "feedback", "pattern", "glossary"]


class Proposal(Struct, frozen=True):
    """Something that Axiom captured, which binds nobody until a person approves it."""

    id: str
    draft: Draft
    quote: str
    """The text that the proposal was drawn from."""
    kind: ProposalKind | Literal["rule"] = "decision"
    """For a memory or a glossary entry, only the draft's title, rationale and origin count."""
    rule: Rule | None = None
    checks: tuple[str, ...] = ()
    """The text of each check that approving it adds, without a `decision`."""
    headings: str = ""
    """Those that a rule file's statement stands under."""
    examples: str = ""
    """The code that goes with such a statement, which the author of its check needs."""
    is_edited: bool = False
    skipped: str = ""
    """Why an agent took it for no rule."""
    skipped_in: str = ""
    """That agent's session."""

    @property
    def source(self) -> str:
        """The file that it comes from, or else the kind of place, such as "commit"."""
        origin = self.draft.origin
        file, _, line = origin.rpartition(":")
        if file and line.isdecimal():
            return file
        return "GitHub" if "://" in origin else origin.partition(" ")[0]


class Captured(Struct, frozen=True):
    """How many candidates a capture found, and how many of them became proposals."""

    found: int
    proposed: int
    queued: int = 0
    """Texts that wait for the judge."""
    stopped: str = ""
    """Why the capture did not finish. The next capture goes on from there."""


class CaptureGit(Request[Captured], frozen=True):
    """Propose the decisions that the trailers of this repository's commits state."""

    since: str = ""


class CaptureGitHub(Request[Captured], frozen=True):
    """Propose decisions from a GitHub repository's pull requests, issues and releases."""

    repository: str = ""
    since: str = ""
    every_hours: int | None = None
    """Also set the schedule; 0 ends it."""
    variables: dict[str, str] = field(default_factory=dict)
    """The caller's values of `TOKEN_VARIABLES`, which the daemon's environment may lack."""


TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
