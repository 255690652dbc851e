"""Two decisions side by side, and the questions that several rules ask of them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from axiom_client.protocol.decisions import Decision
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Catalogue, Technology
from axiom_daemon.catalogue.stance import Stance
from axiom_daemon.records.scope import overlap, stems

# A choice made for one of these sits beside the main one without replacing it.
_SECONDARY_USES = words.roots_of_words(
    "test fixture mock local development dev staging preview prototype demo example docs documentation legacy "
    "until temporary fallback benchmark script notebook e2e tooling offline migration import export".split()
)
_ADOPTING_VERBS = words.roots_of_words(
    "adopt choose pick prefer standardise standardize switch move migrate go goes put add new write written build "
    "built run handle manage keep stay live everything everywhere now default main primary project app library".split()
)
_PACKAGE_FOLDER = re.compile(r"(?:apps|packages|services|crates|modules|libs|cmd|projects|plugins)/[^/]+/")


class Side(NamedTuple):
    """One decision of a pair, with its stance."""

    decision: Decision
    stance: Stance

    def subject(self) -> set[str]:
        """Return the roots of what the title is about, besides the names of its choices."""
        subject = set(self.stance.topic) - _ADOPTING_VERBS
        for technology in self.stance.chosen:
            subject.difference_update(technology.roots)
        return subject

    def secondary_uses(self) -> set[str]:
        """Return the roots in the title, such as `test` or `staging`, that confine its choice to a secondary use."""
        return set(self.stance.topic) & _SECONDARY_USES


class Verdict(NamedTuple):
    """What a rule says of a pair."""

    kind: str
    reason: str
    cause: str = ""
    """Verdicts with one cause say the same thing of different decisions."""


class Comparison:
    """Two decisions, the older first.

    `is_established(technology, anywhere)` says whether a third decision chose the technology before the newer did.
    """

    def __init__(
        self, older: Side, newer: Side, catalogue: Catalogue, is_established: Callable[[Technology, bool], bool]
    ) -> None:
        self.older = older
        self.newer = newer
        self.catalogue = catalogue
        self._is_established = is_established
        self.overlaps = overlap(older.decision.paths, newer.decision.paths)
        """Whether some file is covered by both. A decision without paths covers every file."""
        self.is_same_area = self.overlaps and bool(older.decision.paths) and bool(newer.decision.paths)
        """Whether both have paths, and those overlap."""

    def is_established(self, technology: Technology, *, anywhere: bool = False) -> bool:
        """Say whether a third decision chose the technology before the newer did, in the newer's paths or anywhere."""
        return self._is_established(technology, anywhere)

    def has_same_paths(self) -> bool:
        """Say whether both have paths, and the very same ones."""
        return self.is_same_area and set(self.older.decision.paths) == set(self.newer.decision.paths)

    def shares_subject(self) -> bool:
        """Say whether the titles have a word in common, besides the names of their choices."""
        return not self.older.subject().isdisjoint(self.newer.subject())

    def is_spanned_by(self, role: str) -> bool:
        """Say whether one choice for the role must serve both decisions, whatever their paths."""
        return self.catalogue.roles[role].reach == "project" and not self.is_in_separate_packages()

    def is_in_separate_packages(self) -> bool:
        """Say whether each decision keeps to its own packages of a monorepo."""
        older_packages = _packages_of(self.older.decision)
        newer_packages = _packages_of(self.newer.decision)
        if older_packages is None or newer_packages is None:
            return False
        return older_packages.isdisjoint(newer_packages)


def _packages_of(decision: Decision) -> set[str] | None:
    """Return the folders of the packages that a decision applies to, or None if it applies outside any package."""
    packages = set()
    for stem in stems(decision.paths):
        match = _PACKAGE_FOLDER.match(stem)
        if match is None:
            return None
        packages.add(match.group())
    return packages
