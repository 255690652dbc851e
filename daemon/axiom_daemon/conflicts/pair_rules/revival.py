"""A decision that adopts what the other rejected."""

import functools
import re
from itertools import product

from axiom_client.protocol.decisions import Decision
from axiom_client.text import one_line
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Technology
from axiom_daemon.catalogue.stance import Rejection
from axiom_daemon.catalogue.subjects import telling_roots
from axiom_daemon.conflicts.pair_rules.comparison import Comparison, Side, Verdict, rivalry, secondary_uses

_CLAUSE_BREAK = re.compile(r"(?<=[.;])\s+")
_MAX_RATIONALE_CHARACTERS = 4000
_MAX_QUOTE_CHARACTERS = 200
# A title with more than this many words for each word of a rejected phrase may hold the phrase by chance.
_CHANCE_WORDS_RATIO = 3


def check(pair: Comparison) -> Verdict | None:
    """Flag the first rejection, by either decision, that the other decision adopts."""
    for rejecting, adopting in ((pair.older, pair.newer), (pair.newer, pair.older)):
        for rejection in rejecting.stance.rejected:
            # Listing what is in use elsewhere among the alternatives says nothing against that use.
            if rejecting is pair.newer and not rejection.is_ban and not pair.has_same_paths():
                continue
            name = _RejectionCheck(pair, rejection, rejecting, adopting).revived_name()
            if not name:
                continue
            is_everywhere = _is_rejected_everywhere(pair, rejection, rejecting, adopting)
            if is_everywhere or pair.is_about_one_thing(rejection.other_roots):
                verdict = _verdict(name, rejection, rejecting.decision, adopting.decision)
                return verdict._replace(cause=_cause(pair, rejection, rejecting))
    return None


def _is_rejected_everywhere(pair: Comparison, rejection: Rejection, rejecting: Side, adopting: Side) -> bool:
    """Say whether a library with one job is rejected for the whole project, in a log whose authors do give paths."""
    if rejecting.decision.paths or not adopting.decision.paths:
        return False
    if not any(technology.has_one_use for technology in rejection.technologies):
        return False
    return not pair.is_for_separate_parts() and not pair.may_stand_side_by_side()


def _verdict(name: str, rejection: Rejection, rejecting: Decision, adopting: Decision) -> Verdict:
    claim = f"{adopting.id} adopts {name}, which {rejecting.id} rejected"
    why = rejection.why or _why_in_rationale(rejecting, name)
    if quote := one_line(why, _MAX_QUOTE_CHARACTERS):
        return Verdict("revival", f"{claim}: “{quote}”")
    return Verdict("revival", f"{claim}.")


def _cause(pair: Comparison, rejection: Rejection, rejecting: Side) -> str:
    """Return the rivalry behind a rejection, if there is one, so that it is not also raised against each follow-up."""
    for rejected, choice in product(rejection.technologies, rejecting.stance.chosen):
        if pair.catalogue.shared_roles(rejected, choice):
            return rivalry(rejected.name, choice.name)
    return ""


def _why_in_rationale(decision: Decision, name: str) -> str:
    """Return the rationale's first clause that has the name or, failing that, its first clause."""
    clauses = _CLAUSE_BREAK.split(decision.rationale[:_MAX_RATIONALE_CHARACTERS])
    for clause in clauses:
        if name.lower() in clause.lower():
            return clause
    return clauses[0]


class _RejectionCheck:
    """One decision's rejection, compared with what the other decision adopts."""

    def __init__(self, pair: Comparison, rejection: Rejection, rejecting: Side, adopting: Side) -> None:
        self._pair = pair
        self._rejection = rejection
        self._rejecting = rejecting
        self._adopting = adopting
        self._has_all_words = set(rejection.other_roots).issubset(adopting.stance.topic)
        """Whether the adopting title has every word of the rejection, besides the names of technologies."""

    def revived_name(self) -> str | None:
        """Return the name of the rejected thing if the other decision adopts it."""
        name = self._adopted_name()
        if name and not self._pair.has_same_paths() and self._is_for_another_use():
            return None
        return name

    def _adopted_name(self) -> str | None:
        if not self._rejection.technologies:
            return self._rejection.name if self._adopts_phrase() else None
        for technology in self._rejection.technologies:
            if name := self._revived_technology(technology):
                return name
        return None

    def _is_for_another_use(self) -> bool:
        if secondary_uses(self._adopting.stance) - secondary_uses(self._rejecting.stance):
            return True
        if not self._rejecting.decision.paths or not self._adopting.decision.paths:
            return False
        rejecting_purpose = _purpose(self._rejecting.decision.title)
        adopting_purpose = _purpose(self._adopting.decision.title)
        if not rejecting_purpose or not adopting_purpose:
            return False
        return rejecting_purpose.isdisjoint(adopting_purpose)

    def _revived_technology(self, technology: Technology) -> str | None:
        if technology in self._rejecting.stance.chosen:
            return None
        if technology not in self._adopting.stance.chosen:
            return technology.name if self._newly_relies_on(technology) else None
        if self._rejecting is self._pair.newer and not self._has_all_words and not self._rejection.is_ban:
            return None  # Passing over one part of what is in use, such as Angular's i18n, does not reject the whole.
        if self._has_all_words and len(self._rejection.other_roots) > 1:
            return self._rejection.name
        return technology.name if self._choice_clashes(technology) else None

    def _newly_relies_on(self, technology: Technology) -> bool:
        if self._rejection.other_roots or not self._relies_on(technology.name):
            return False
        return not self._pair.is_established(technology)

    def _relies_on(self, name: str) -> bool:
        """Say whether the adopting decision is the newer, is for the same area, and builds on the name in its reason."""
        if self._adopting is not self._pair.newer or not self._pair.is_same_area:
            return False
        return name.lower() in self._pair.newer_relies_on

    def _choice_clashes(self, technology: Technology) -> bool:
        """Say whether the technology is chosen for the use that it was rejected for."""
        contested_roles = self._contested_roles(technology)
        # Asked first, since `is_established` reads the whole log.
        if not self._uses_meet(technology, contested_roles):
            return False
        return not self._pair.is_established(technology) or self._is_the_very_use_rejected(contested_roles)

    def _uses_meet(self, technology: Technology, contested_roles: list[str]) -> bool:
        pair = self._pair
        if pair.is_same_area and (self._has_all_words or contested_roles or technology.has_one_use):
            return True
        if pair.overlaps and self._clashes_in_overlap(technology, contested_roles):
            return True
        return self._has_all_words and any(pair.is_spanned_by(role) for role in contested_roles)

    def _contested_roles(self, technology: Technology) -> list[str]:
        """Return the roles that the technology is chosen for, and that the rejecting decision fills too."""
        filled = {role for role, _ in self._rejecting.stance.roles}
        return [role for role, chosen in self._adopting.stance.roles if chosen is technology and role in filled]

    def _is_the_very_use_rejected(self, contested_roles: list[str]) -> bool:
        if not self._has_all_words:
            return False
        names_a_use = bool(self._rejection.other_roots)
        return bool(contested_roles) or (names_a_use and self._pair.overlaps)

    def _clashes_in_overlap(self, technology: Technology, contested_roles: list[str]) -> bool:
        names_another_use = len(self._rejection.other_roots) > 1 and not self._has_all_words
        if names_another_use:
            return False
        if contested_roles or self._pair.shares_subject():
            return True
        is_only_a_ban = self._rejection.is_ban and not self._rejecting.stance.topic
        if is_only_a_ban:
            return True
        is_general = not self._rejecting.stance.roles and not self._rejecting.decision.paths
        return is_general and self._has_all_words and technology.has_one_use

    def _adopts_phrase(self) -> bool:
        """Say whether a rejected phrase that names no known technology is adopted."""
        if not self._pair.overlaps or self._is_only_a_verb():
            return False
        distinct_words = set(self._rejection.other_roots).difference(self._rejecting.stance.topic)
        if not distinct_words:
            return False
        return (
            self._is_named(distinct_words)
            or self._is_spelt_out(distinct_words)
            or self._relies_on(self._rejection.name)
            or self._is_reworded(distinct_words)
        )

    def _is_only_a_verb(self) -> bool:
        """Say whether the phrase is what one thing never does, as in "the callback never blocks"."""
        name = self._rejection.name
        return name.isalpha() and name.endswith("s") and f" never {name}" in self._rejecting.decision.title

    def _is_reworded(self, distinct_words: set[str]) -> bool:
        """Say whether a later title, about the same thing in the same files, has a word of only the rejected option."""
        pair = self._pair
        if self._adopting is not pair.newer or self._rejection.is_ban or not pair.is_same_area:
            return False
        older, newer = pair.subjects
        if telling_roots(distinct_words).isdisjoint(newer.in_title) or older.in_title.isdisjoint(newer.in_title):
            return False
        builds_on_older = any(choice.name.lower() in pair.newer_relies_on for choice in pair.older.stance.chosen)
        return not builds_on_older and not pair.newer.decision.alternatives

    def _is_named(self, distinct_words: set[str]) -> bool:
        """Say whether the phrase has at most two words, and the adopting title writes the first as a name."""
        phrase = words.split(self._rejection.name)
        if not 1 <= len(phrase) <= 2:
            return False
        root = words.stem(phrase[0].lower())
        if root not in distinct_words or root not in self._adopting.stance.topic:
            return False
        if phrase[0] not in _names_in(self._adopting.decision.title):
            return False
        return len(self._rejection.other_roots) == 1 or self._pair.shares_subject()

    def _is_spelt_out(self, distinct_words: set[str]) -> bool:
        """Say whether the adopting title has all the phrase's words, and not by chance."""
        if not self._has_all_words:
            return False
        if self._pair.is_same_area:
            return True
        if len(self._adopting.stance.topic) > _CHANCE_WORDS_RATIO * len(self._rejection.other_roots):
            return False
        if self._pair.shares_subject():
            return True
        # An ADR's options, such as "Do nothing", answer only its own question.
        return len(distinct_words) > 1 and not self._rejecting.decision.imported


# A decision is compared with many others in a row.
@functools.lru_cache(maxsize=128)
def _purpose(title: str) -> frozenset[str]:
    """Return the roots of the words after "for" in the title."""
    _, _, purpose = title.partition(" for ")
    return words.roots(purpose)


def _names_in(title: str) -> set[str]:
    """Return the words that a title writes as names: `SMOTE`, `TipTap`, or with a capital in mid-sentence."""
    names = set()
    for position, word in enumerate(words.split(title)):
        has_inner_capital = not word[1:].islower()
        is_capitalised_midway = position > 0 and word[0].isupper()
        if len(word) > 2 and word.isalpha() and (has_inner_capital or is_capitalised_midway):
            names.add(word)
    return names
