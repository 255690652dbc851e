"""Decisions and conflicts, as clients send and see them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from axiom_client.text import one_line
from axiom_client.titles import RuledException, scoped_title, with_pack

DecisionType = Literal["architectural", "technical", "product", "constraint"]
Enforcement = Literal["required", "advisory", "informational"]
Status = Literal["proposed", "active", "superseded", "rejected", "retired"]
Confidence = Annotated[float, Meta(ge=0, le=1)]
# How far a decision has been compared with the others.
Checked = Literal["reviewed", "spot-checked", "rules only", "pending"]
# What keeps agents to a decision, beyond being told of it.
HeldBy = Literal["check", "reader", "nothing"]
# What a ruling's file says, in the words that every version reads.
Outcome = Literal["keep", "dismiss", "defer", "undo"]
# What a person can rule.
Settlement = Literal["keep", "dismiss", "defer", "undo", "exception", "amend"]
ConflictState = Literal["open", "deferred", "cleared", "dismissed", "excepted", "amended", "resolved", "moot"]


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

    def title_with_scope(self, title_bytes: int | None = None) -> str:
        """Return the line that names the decision wherever it is shown."""
        return scoped_title(self.title, self.paths, title_bytes)


class SourceLink(Struct, frozen=True, omit_defaults=True):
    """Where in the checkout a decision is stated. That file stays the truth."""

    file: str
    text: str = ""
    """The sentence of a rule file. Without one, the whole file is the source, as an ADR is."""
    under: str = ""
    """The heading or the line that set the sentence's sense."""
    besides: str = ""
    """Hashes of the file's other sentences that were much like it, so that none is taken for its rewording."""
    between: str = ""
    """Hashes of the sentences before and after it, which show where in the file it stood."""
    digest: str = ""
    """A hash of a whole file's words."""


class SourceChange(Struct, frozen=True, omit_defaults=True):
    """What has become of a decision's source. Only one that is `removed` stops the decision from binding."""

    state: Literal["moved", "reworded", "removed", "unreadable"]
    file: str
    text: str = ""
    """The sentence as it is now, or why the file cannot be read."""
    under: str = ""

    def __str__(self) -> str:
        if self.state == "unreadable":
            return f"{self.file} cannot be read, because {self.text}"
        if self.state == "moved":
            return f"it has moved to {self.file}"
        if self.state == "removed":
            return f"it is no longer in {self.file}"
        if not self.text:
            return f"{self.file} has changed"
        sentence = one_line(f"{self.under} {self.text}")
        return f"{self.file} now says “{sentence}”"


class Draft(Content, frozen=True, kw_only=True):
    """A decision that has no id yet. The daemon fills in the time and author where they are empty."""

    enforcement: Enforcement | None = None  # type: ignore[assignment]
    """None if nobody chose it: the decision is then advisory, unless it supersedes a required one."""
    status: Status = "active"
    created: str = ""
    author: str = ""
    origin: str = ""
    stated_in: SourceLink | None = None


class Decision(Draft, frozen=True, kw_only=True):
    """A decision as its file holds it, with the exceptions that rulings have made to it."""

    enforcement: Enforcement = "advisory"
    id: str
    agent: str = ""
    session: str = ""
    branch: str = ""
    imported: str = ""
    """A digest and the status of its source, as last imported."""
    ruled_exceptions: tuple[RuledException, ...] = ()
    """Where it does not apply. A checkout's view fills this in, and no file holds it."""
    from_pack: str = ""
    """The pack that it is in. Where its file lies decides this."""

    def title_with_scope(self, title_bytes: int | None = None) -> str:
        return scoped_title(self.title, self.paths, title_bytes, exceptions=self.ruled_exceptions)


class Rewording(Struct, frozen=True, omit_defaults=True):
    """Other words for some parts of a decision. A part that is None stays as it is."""

    title: str | None = None
    rationale: str | None = None
    alternatives: tuple[str, ...] | None = None
    constraints: tuple[str, ...] | None = None
    paths: tuple[str, ...] | None = None


class DecisionInfo(Decision, frozen=True, kw_only=True):
    """A decision as one checkout sees it: `status` is the one in force there."""

    revision: str
    file: str
    checked: Checked
    stale: bool = False
    """Its paths once had files, and have none now."""
    held_by: HeldBy | None = None
    """Given for an active decision, where decisions are listed or shown."""
    superseded_by: str | None = None
    pending_from: str | None = None
    """The worktree that holds the decision, when this checkout does not and so is not bound by it."""
    source_change: SourceChange | None = None
    dropped: tuple[str, ...] = ()
    """A sentence for each required decision that it superseded and does not carry on in full."""
    personal: bool = False
    """Whether it is the user's own, and in no project."""
    gives_way_to: str | None = None
    """For a personal decision that does not hold in this checkout, the required decision that wins over it."""


class ConflictInfo(Struct, frozen=True, kw_only=True):
    """A conflict between the decisions whose ids are `a` and `b`."""

    id: str
    a: str
    b: str
    a_title: str
    b_title: str
    a_paths: tuple[str, ...] = ()
    b_paths: tuple[str, ...] = ()
    a_exceptions: tuple[RuledException, ...] = ()
    b_exceptions: tuple[RuledException, ...] = ()
    a_pack: str = ""
    b_pack: str = ""
    """The pack that the side is in, if any."""
    state: ConflictState
    reason: str
    kind: str
    found_by: str
    winner: str | None = None
    note: str = ""
    elsewhere: str | None = None
    """The worktree that holds one side, when this checkout does not."""
    teammate: str | None = None
    """The member, and their branch, if one side is an unmerged decision on another machine."""
    exception: str | None = None
    """The side that a person has ruled to be an exception to the other."""
    amended: str | None = None
    """The side that a person has reworded so that both hold."""
    proposal: str | None = None
    """The side that asks to supersede the other, and waits for a person's approval."""
    set_aside_by: str = ""
    """The agent that deferred or cleared it, until a person confirms or overturns that."""
    is_only_flagged: bool = False
    """Whether only a rule has seen it, and no reviewer or judge."""

    @property
    def waits_for_a_person(self) -> bool:
        """Whether it is open, or only an agent has set it aside."""
        return self.state == "open" or bool(self.set_aside_by)

    @property
    def how_set_aside(self) -> str:
        """Which agent set it aside and why, as in "cleared by the agent claude: they only read"."""
        return one_line(f"{self.state} by the agent {self.set_aside_by}: {self.note or 'it gave no reason'}", 600)

    def titles_with_scopes(self, title_bytes: int | None = None) -> tuple[str, str]:
        """Return the lines that name the sides `a` and `b`."""
        side_a = scoped_title(self.a_title, self.a_paths, title_bytes, exceptions=self.a_exceptions)
        side_b = scoped_title(self.b_title, self.b_paths, title_bytes, exceptions=self.b_exceptions)
        return with_pack(side_a, self.a_pack), with_pack(side_b, self.b_pack)

    @property
    def sides(self) -> str:
        """Both sides in one phrase, for a person."""
        side_a, side_b = self.titles_with_scopes()
        return f"“{side_a}” against “{side_b}”"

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
    spot_checked: int = 0

    def __str__(self) -> str:
        spot_checked = f"{self.spot_checked:,} spot-checked, " if self.spot_checked else ""
        return f"{self.reviewed:,} reviewed, {spot_checked}{self.rules_only:,} rules only, {self.pending:,} pending"


class Problem(Struct, frozen=True):
    """A file that could not be read."""

    path: str
    line: int | None
    message: str

    def __str__(self) -> str:
        if self.line:
            return f"{self.path}:{self.line}: {self.message}"
        return f"{self.path}: {self.message}"
