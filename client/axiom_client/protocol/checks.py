"""Checks with files of their own, and waivers."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.decisions import Enforcement, Problem
from axiom_client.protocol.envelope import Request
from axiom_client.text import counted, one_line

BACKTEST_COMMITS = 30
MAX_CHECK_BYTES = 64 << 10
_SAMPLE_BYTES = 200


class CheckInfo(Struct, frozen=True, kw_only=True):
    """A check, and how it has fared on this machine since what it forbids was last changed."""

    id: str
    decision: str
    kind: str
    title: str
    """The decision's."""
    enforcement: Enforcement
    is_in_force: bool
    file: str
    paths: tuple[str, ...]
    message: str
    from_pack: str = ""
    personal: bool = False
    stops: int = 0
    overrides: int = 0
    """How often a person let through what it had stopped."""
    concern: Literal["", "noisy", "paths gone"] = ""

    @property
    def record(self) -> str:
        """Its kind and its counts, as in "regex, 3 stops, 1 override"."""
        return f"{self.kind}, {counted(self.stops, 'stop')}, {counted(self.overrides, 'override')}"


class WaiverInfo(Struct, frozen=True, kw_only=True):
    id: str
    decision: str
    title: str = ""
    """The decision's."""
    paths: tuple[str, ...]
    until: str
    has_expired: bool
    reason: str
    author: str
    file: str
    from_pack: str = ""

    def __str__(self) -> str:
        term = ""
        if self.until:
            term = f", expired after {self.until}" if self.has_expired else f" until {self.until}"
        return one_line(f"{', '.join(self.paths)}{term}: {self.reason}")


class CheckList(Struct, frozen=True):
    checks: list[CheckInfo]
    waivers: list[WaiverInfo]
    problems: list[Problem]


class ListChecks(Request[CheckList], frozen=True):
    """List this checkout's checks and waivers, or those of one decision."""

    decision: str = ""


class Proof(Struct, frozen=True):
    """What came of running one check's examples."""

    id: str
    file: str
    examples: int
    failures: list[str]
    """For each example that failed, a line that says how, and then what Axiom saw in it."""


class Proofs(Struct, frozen=True):
    checks: list[Proof]
    problems: list[Problem]


class ProveChecks(Request[Proofs], frozen=True):
    """Run the examples of these checks, or of all that are in force."""

    ids: tuple[str, ...] = ()


class Hit(Struct, frozen=True):
    path: str
    line: int
    what: str
    commit: str = ""

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}:" if self.path else ""
        return one_line(f"{self.commit} {place} {self.what}", _SAMPLE_BYTES)


class Backtest(Struct, frozen=True, kw_only=True):
    """What a check finds in today's files, and which recent commits it would have stopped."""

    id: str
    decision: str
    kind: str
    reads_files: bool
    hits: int
    files: int
    samples: list[Hit]
    is_whole_tree: bool
    """False if the time ran out first."""
    commits: int
    commits_stopped: int
    commit_samples: list[Hit]
    unchecked: list[Problem]

    def lines(self) -> list[str]:
        lines = []
        if self.reads_files:
            extent = "Today's files" if self.is_whole_tree else "The files that there was time to read"
            found = f"{counted(self.hits, 'hit')} in {counted(self.files, 'file')}" if self.hits else "no hit"
            lines.append(f"{extent} have {found}.")
            lines += [f"- {hit}" for hit in self.samples]
        if self.commits:
            lines.append(f"It would have stopped {self.commits_stopped} of the last {counted(self.commits, 'commit')}.")
            lines += [f"- {hit}" for hit in self.commit_samples]
        lines += [f"Not checked: {one_line(str(problem), _SAMPLE_BYTES * 2)}" for problem in self.unchecked]
        return lines


class BacktestChecks(Request[list[Backtest]], frozen=True):
    """Try these checks, or all that are in force, on today's files and the latest commits."""

    ids: tuple[str, ...] = ()
    commits: int = BACKTEST_COMMITS


class SavedCheck(Struct, frozen=True, kw_only=True):
    """What came of giving Axiom a check. With any failure, nothing was saved."""

    id: str = ""
    decision: str
    kind: str
    file: str = ""
    outcome: Literal["added", "amended", "unchanged", "refused", "tried"]
    effect: str = ""
    """What the check does from now on, as a sentence."""
    is_personal: bool = False
    is_private: bool = False
    failures: list[str] = []
    backtest: Backtest | None = None

    def lines(self) -> list[str]:
        if self.outcome == "refused":
            return ["Nothing was saved.", *self.failures]
        if self.outcome == "unchanged":
            return [f"The check {self.id} already says this; nothing was added."]
        verb = "Saved" if self.outcome == "added" else "Amended"
        place = f"commit {self.file} with your work"
        if self.is_personal:
            place = "it is personal, and enters no repository"
        elif self.is_private:
            place = f"it is in {self.file}"
        lines = [f"{verb} the check {self.id}; {place}. {self.effect}"]
        return lines + self.backtest.lines() if self.backtest else lines


class SaveCheck(Request[SavedCheck], frozen=True):
    """Prove a check and save it. One whose text has an `id` amends that check."""

    text: str
    decision: str = ""
    source: str = "the check"
    """What to call the text in an error."""
    amends: str = ""
    """The id of the check to amend, if the text does not give it."""
    digest_seen: str = ""
    """If given, the check is amended only if its file is still this version."""
    runs_backtest: bool = True
    is_trial: bool = False
    """Whether only to run its examples and its backtest, and save nothing."""


class KeepCheck(Request[None], frozen=True):
    """Leave a noisy check as it is. It counts as noisy again after as many more overrides."""

    id: str


class RemoveCheck(Request[CheckInfo], frozen=True):
    """Delete a check's file. An agent may remove only its own uncommitted check."""

    id: str


class Waive(Request[WaiverInfo], frozen=True):
    """Exempt some files from a decision's checks. `paths` are from the folder that the request comes from."""

    decision: str
    paths: tuple[str, ...]
    reason: str
    until: str = ""


class RenewWaiver(Request[WaiverInfo], frozen=True):
    """Give a waiver another last day or, with none, no end."""

    id: str
    until: str


class EndWaiver(Request[None], frozen=True):
    """Delete a waiver's file."""

    id: str
