"""Code that breaks a decision."""

from msgspec import Struct

from axiom_client.protocol.decisions import ConflictInfo, Enforcement, Problem
from axiom_client.protocol.envelope import Request
from axiom_client.text import counted
from axiom_client.titles import RuledException, scoped_title


class Violation(Struct, frozen=True):
    """A line of code that breaks a decision."""

    decision: str
    path: str
    line: int
    title: str
    enforcement: Enforcement
    what: str
    message: str
    paths: tuple[str, ...] = ()
    """The decision's paths."""
    ruled_exceptions: tuple[RuledException, ...] = ()
    check: str = ""
    """The check's id, if it has a file of its own."""

    @property
    def title_with_scope(self) -> str:
        return scoped_title(self.title, self.paths, exceptions=self.ruled_exceptions)


class DerivedChecks(Struct, frozen=True):
    """What a decision forbids, and how many places in today's code break it."""

    bans: tuple[str, ...] = ()
    violations: int | None = 0
    """None for a personal decision, which has no code of its own."""
    is_whole_count: bool = True

    def __str__(self) -> str:
        if not self.bans or self.violations is None:
            return ", ".join(self.bans)
        if self.is_whole_count:
            extent = f"already broken in {counted(self.violations, 'place')}"
            if self.violations:
                extent += "; see `axiomctl drift`"
        elif not self.violations:
            extent = "`axiomctl drift` lists any code that breaks it"
        else:
            extent = f"{self.violations:,} places break it in the files read so far; `axiomctl drift` reads them all"
        return f"{', '.join(self.bans)} ({extent})"


class DriftCount(Struct, frozen=True):
    """How many places break one decision."""

    places: int
    first: Violation


class Drift(Struct, frozen=True):
    """Where today's code and the decisions have parted."""

    counts: list[DriftCount]
    """The most widely broken decision first."""
    violations: list[Violation]
    """Empty if there are more than the request's `most_listed`."""
    stale: dict[str, str]
    """The titles, by id, of the decisions whose paths have all vanished."""
    problems: list[Problem]


class GetDrift(Request[Drift], frozen=True):
    """Find all the code in this checkout that breaks a decision, and the decisions whose files are gone."""

    decision: str = ""
    """The start of an id, to find only what breaks that decision."""
    most_listed: int | None = None


class GetCodeFor(Request[list[str]], frozen=True):
    """List the lines that use what only this decision chooses, then the other files that its paths cover."""

    id: str


class Loosening(Struct, frozen=True, kw_only=True):
    """A decision, or the rules, that a change makes bind less than in its base."""

    subject: str
    """The decision's or conflict's id, or `rules.toml`."""
    title: str
    path: str
    losses: tuple[str, ...]
    needs_acceptance: bool
    """False for an advisory decision, and for new words whose effect only a reader can judge."""
    before: str
    after: str
    """With `before`, the hash that an acceptance is pinned to."""
    paths: tuple[str, ...] = ()
    """The decision's scope in the base."""
    accepted_by: str = ""
    reason: str = ""
    """The reason that it was accepted for; empty if it was not."""

    @property
    def fails(self) -> bool:
        return self.needs_acceptance and not self.reason

    def __str__(self) -> str:
        return f"{self.subject} “{scoped_title(self.title, self.paths)}”: {'; '.join(self.losses)}."


class Accepted(Struct, frozen=True):
    """A loosening that has just been accepted, and the file that says so."""

    loosening: Loosening
    file: str


class Accept(Request[list[Accepted]], frozen=True):
    """Accept what this checkout loosens against `base`: these subjects, or all if there are none."""

    subjects: tuple[str, ...]
    base: str
    reason: str


class FindUnaccepted(Request[list[str]], frozen=True):
    """Find which of these decisions the checkout loosens against its last commit, in a way that fails CI."""

    ids: tuple[str, ...]


class RunCi(Struct, frozen=True):
    """Check a checkout for `axiomctl ci`. This goes to a process of its own, not to the daemon."""

    base: str | None
    staged: bool
    judge: bool = False


class Judged(Struct, frozen=True):
    """What came of asking the judge to read a change."""

    model: str
    decisions: int = 0
    """How many it was shown. With none, and no failure, there was nothing to ask."""
    findings: list[Violation] = []
    cut_paths: list[str] = []
    """The files whose changes it was not shown in full."""
    failure: str = ""
    """Why it could not be asked, or gave no answer."""


class CiReport(Struct, frozen=True):
    """What `axiomctl ci` found."""

    violations: list[Violation]
    conflicts: list[ConflictInfo]
    problems: list[Problem]
    files: dict[str, str]
    """The file of each decision that is in a conflict."""
    decisions: int
    loosenings: list[Loosening] = []
    unconfirmed: list[ConflictInfo] = []
    """What an agent has set aside or proposed, and no person has answered. It fails nothing."""
    judged: Judged | None = None
    failed_examples: list[Problem] = []
    stale_section: Problem | None = None
    """Set if the section of `AGENTS.md` no longer lists the decisions in force. It fails nothing."""
