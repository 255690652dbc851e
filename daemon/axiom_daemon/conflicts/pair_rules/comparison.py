"""Two decisions side by side, and the questions that several rules ask of them."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from axiom_client.protocol.decisions import Decision
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Catalogue, Technology
from axiom_daemon.catalogue.stance import Stance, relied_on
from axiom_daemon.catalogue.subjects import (
    Subject,
    are_in_separate_packages,
    is_wide,
    read_subject,
    role_words,
    telling_words,
)
from axiom_daemon.records.scope import overlap

# A choice made for one of these sits beside the main one without replacing it.
_SECONDARY_USES = words.roots_of_words(
    "test fixture mock local development dev staging preview prototype demo example docs documentation legacy "
    "until temporary fallback benchmark script notebook e2e tooling offline migration import export".split()
)
_ADOPTING_VERBS = words.roots_of_words(
    "adopt choose pick prefer standardise standardize switch move migrate go goes put add new write written build "
    "built run handle manage keep stay live everything everywhere now default main primary project app library".split()
)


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


def secondary_uses(stance: Stance) -> frozenset[str]:
    """Return the roots in the title, such as `test` or `staging`, that confine its choice to a secondary use."""
    return _SECONDARY_USES.intersection(stance.topic)


class Verdict(NamedTuple):
    """What a rule says of a pair."""

    kind: str
    reason: str
    cause: str = ""
    """Verdicts with one cause say the same thing of different decisions."""


def rivalry(one: str, other: str) -> str:
    """Return the cause of any verdict that sets these two technologies against each other."""
    return " against ".join(sorted((one, other)))


class Comparison:
    """Two decisions, the older first.

    `is_established(technology, anywhere)` says whether a third decision chose the technology before the newer did.
    `neighbours()` returns the stances of the third decisions that were made for the same folders before the newer was.
    """

    def __init__(
        self,
        older: Side,
        newer: Side,
        catalogue: Catalogue,
        is_established: Callable[[Technology, bool], bool],
        neighbours: Callable[[], list[Stance]],
    ) -> None:
        self.older = older
        self.newer = newer
        self.catalogue = catalogue
        self._is_established = is_established
        self.neighbours = neighbours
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

    @cached_property
    def newer_relies_on(self) -> set[str]:
        """In lower case, the names that the newer decision's reason builds on."""
        return relied_on(self.newer.decision, self.catalogue)

    @cached_property
    def subjects(self) -> tuple[Subject, Subject]:
        """What the older and the newer decision are about."""
        return read_subject(*self.older, self.catalogue, ()), read_subject(*self.newer, self.catalogue, ())

    def is_placed(self) -> bool:
        """Say whether both have paths, and those of one at least are narrow enough to show what it is about."""
        both_paths = (self.older.decision.paths, self.newer.decision.paths)
        return all(both_paths) and not all(is_wide(paths) for paths in both_paths)

    def is_for_separate_parts(self) -> bool:
        """Say whether the words put the two in different services or apps, where no paths put them together."""
        if self.is_same_area and self.is_placed():
            return False
        older, newer = self.subjects
        return older.is_for_another_part_than(newer, self.role_words())

    def role_words(self) -> frozenset[str]:
        """Return the words for the roles that either decision's choices can fill."""
        return role_words((*self.older.stance.chosen, *self.newer.stance.chosen), self.catalogue)

    def is_about_one_thing(self, contested: tuple[str, ...] = ()) -> bool:
        """Say whether paths place both or, failing that, their words give them one subject or make either general.

        `contested` has the roots of a rejected phrase that is in dispute.
        """
        if self.is_placed():
            return True
        if self.is_for_separate_parts():
            return False
        older = read_subject(*self.older, self.catalogue, contested)
        newer = read_subject(*self.newer, self.catalogue, contested)
        role = self.role_words()
        return older.is_general(role) or newer.is_general(role) or older.is_same_as(newer, role)

    def takes_over(self) -> bool:
        """Say whether the newer reads as doing the older's job in another way, and not as doing another job."""
        older, newer = self.subjects
        if older.is_bare or newer.is_bare or self.is_for_separate_parts():
            return False
        # Whoever weighed other options, and not the older choice, was answering another question.
        if self.newer.decision.alternatives:
            return False
        role = self.role_words()
        for one, other in ((older, newer), (newer, older)):
            if one.purpose() - role and one.purpose().isdisjoint(other.all_words):
                return False
        in_paths = telling_words(" ".join((*self.older.decision.paths, *self.newer.decision.paths)))
        shared = (older.all_words & newer.all_words) - in_paths
        return bool(shared) or newer.tells_of_trouble

    def may_stand_side_by_side(self) -> bool:
        """Say whether anything shows that a role which is usually filled once is here filled twice on purpose."""
        for rejection in self.newer.stance.rejected:
            # Whoever weighed the older choice knew of it, and did not supersede it.
            if not rejection.is_ban and not set(rejection.technologies).isdisjoint(self.older.stance.chosen):
                return True
        role = self.role_words()
        return any(subject.is_bare or subject.stated_parts or subject.purpose() - role for subject in self.subjects)

    def is_spanned_by(self, role: str) -> bool:
        """Say whether one choice for the role must serve both decisions, whatever their paths."""
        return self.catalogue.roles[role].reach == "project" and not self.is_in_separate_packages()

    def is_in_separate_packages(self) -> bool:
        return are_in_separate_packages(self.older.decision.paths, self.newer.decision.paths)
