"""The rules that flag a pair of decisions with no model. A wrong flag costs more than a missed one."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise, product
from typing import NamedTuple

from axiom_client.protocol.decisions import Decision
from axiom_client.text import one_line
from axiom_daemon.catalogue import quantities, words
from axiom_daemon.catalogue.model import Catalogue, Technology
from axiom_daemon.catalogue.stance import Rejection, Stance
from axiom_daemon.records.scope import overlap, stems

DUPLICATE = "duplicate"
# A choice made for one of these sits beside the main one without replacing it.
_SIDELINES = words.content(
    "test fixture mock local development dev staging preview prototype demo example docs documentation legacy "
    "until temporary fallback benchmark script notebook e2e tooling offline migration import export".split()
)
_CHANGE = re.compile(
    r"(?i)(?:raise|lower|increase|decrease|reduce|bump|extend|shorten|lengthen|widen|cut|trim|switch|change|double|halve)\b"
)
_VALUE_WORDS = quantities.UNIT_WORDS | words.content(
    "raise lower increase decrease reduce bump extend shorten lengthen widen cut trim switch change double halve "
    "set now after up most least keep kept run last".split()
)
# Its number says which of several is meant, and the others may hold too.
_ONE_OF_SEVERAL = re.compile(
    r"(?i)\b(?:phase|step|stage|part|wave|milestone|sprint|iteration|round|tier|item|number|no\.|issue|ticket|rule|option"
    r"|adr|rfc) #?\d|#\d|^(?:also |add |drop )?support\b"
)
_ADOPTING_VERBS = words.content(
    "adopt choose pick prefer standardise standardize switch move migrate go goes put add new write written build "
    "built run handle manage keep stay live everything everywhere now default main primary project app library".split()
)
_PACKAGE = re.compile(r"(?:apps|packages|services|crates|modules|libs|cmd|projects|plugins)/[^/]+/")
_NEGATION = re.compile(r"\b(?:no|not|never|without|don't|avoid|disabled?|off|stop|only|before|after)\b")


class Side(NamedTuple):
    decision: Decision
    stance: Stance


class Verdict(NamedTuple):
    kind: str
    reason: str
    cause: str = ""
    """Verdicts with one cause say the same thing of different decisions."""


class Pair:
    """Two decisions, the older first.

    `is_established` says whether a third had chosen a technology before the newer: in its paths or, with True, anywhere.
    """

    def __init__(
        self, older: Side, newer: Side, catalogue: Catalogue, is_established: Callable[[Technology, bool], bool]
    ) -> None:
        self.older, self.newer, self._catalogue, self._is_established = older, newer, catalogue, is_established
        paths = older.decision.paths, newer.decision.paths
        self._overlaps = overlap(*paths)
        self._same_area = self._overlaps and all(paths)

    def verdict(self) -> Verdict | None:
        for rule in (self._forks, self._revivals, self._same_roles, self._hazards, self._values):
            if verdict := next(rule(), None):
                return verdict
        if self._overlaps and self.could_be_restatement() and self._says_the_same():
            return Verdict(DUPLICATE, "They seem to say the same thing.")
        return None

    def _forks(self) -> Iterator[Verdict]:
        a, b = self.older.decision, self.newer.decision
        # One sitting may well split a decision in two.
        if (a.branch, a.author, a.session) != (b.branch, b.author, b.session) and a.title != b.title:
            for old in sorted(set(a.supersedes) & set(b.supersedes)):
                yield Verdict("fork", f"Each supersedes {old}, in a different way.")

    def _revivals(self) -> Iterator[Verdict]:
        for rejecting, adopting in ((self.older, self.newer), (self.newer, self.older)):
            for rejection in rejecting.stance.rejected:
                # Listing what is in use elsewhere among the alternatives says nothing against that use.
                if (rejecting is self.older or rejection.is_ban or self._has_same_paths()) and (
                    name := self._revived(rejection, rejecting, adopting)
                ):
                    why = f": “{one_line(rejection.why or _why_in_rationale(rejecting.decision, name), 200)}”".removesuffix(
                        ": “”"
                    )
                    yield Verdict(
                        "revival",
                        f"{adopting.decision.id} adopts {name}, which {rejecting.decision.id} rejected{why or '.'}",
                    )

    def _revived(self, rejection: Rejection, rejecting: Side, adopting: Side) -> str:
        topic, own = set(adopting.stance.topic), set(rejecting.stance.topic)
        purposes = [
            words.content(words.folded(side.decision.title.partition(" for ")[2])) for side in (rejecting, adopting)
        ]
        is_for_another = (
            all(purposes)
            and purposes[0].isdisjoint(purposes[1])
            and all(s.decision.paths for s in (rejecting, adopting))
        )
        if (is_for_another or self._sidelines(adopting) - self._sidelines(rejecting)) and not self._has_same_paths():
            return ""
        for technology in rejection.technologies:
            if technology in rejecting.stance.chosen:
                continue
            if technology not in adopting.stance.chosen:
                if (
                    self._relies_on(adopting, technology.name)
                    and not rejection.rest
                    and not self._is_established(technology, False)
                ):
                    return technology.name
                continue
            says_it_all = set(rejection.rest) <= topic
            if rejecting is self.newer and not (says_it_all or rejection.is_ban):
                continue  # Passing over one part of what is in use, such as Angular's i18n, does not reject the whole.
            if says_it_all and len(rejection.rest) > 1:
                return rejection.name
            roles = self._contested_roles(rejecting, adopting, technology)
            if self._is_established(technology, False) and not (
                says_it_all and (roles or (rejection.rest and self._overlaps))
            ):
                continue
            is_specific = len(technology.roles) == 1 and not any(choice.cued for choice in technology.roles.values())
            if self._same_area and (says_it_all or is_specific or roles):
                return technology.name
            if (
                self._overlaps
                and (says_it_all or len(rejection.rest) < 2)
                and (
                    roles
                    or (is_specific and says_it_all and not rejecting.stance.roles and not rejecting.decision.paths)
                    or self._shares_subject()
                    or (rejection.is_ban and not own)
                )
            ):
                return technology.name
            if says_it_all and any(self._reaches(role) for role in roles):
                return technology.name
        if rejection.technologies or not self._overlaps or not (distinct := set(rejection.rest) - own):
            return ""
        is_named = any(
            words.stem(name.lower()) in topic & distinct for name in _names_in(rejection.name, adopting.decision.title)
        )
        is_named = is_named and (len(rejection.rest) == 1 or self._shares_subject())
        is_spelt_out = set(rejection.rest) <= topic and (len(distinct) > 1 or self._same_area or self._shares_subject())
        # A long title has many words by chance. An ADR's options, such as "Do nothing", answer only its own question.
        is_chance = 3 * len(rejection.rest) < len(topic) or (rejecting.decision.imported and not self._shares_subject())
        is_spelt_out = is_spelt_out and (self._same_area or not is_chance)
        return rejection.name if is_named or is_spelt_out or self._relies_on(adopting, rejection.name) else ""

    def _relies_on(self, side: Side, name: str) -> bool:
        return side is self.newer and self._same_area and name.lower() in side.stance.relied_on

    def _contested_roles(self, rejecting: Side, adopting: Side, technology: Technology) -> list[str]:
        filled = {role for role, _ in rejecting.stance.roles}
        return [role for role, chosen in adopting.stance.roles if chosen is technology and role in filled]

    def _same_roles(self) -> Iterator[Verdict]:
        first, second = self.older.stance, self.newer.stance
        for one, other in product(first.chosen, second.chosen):
            names_both = one in second.chosen or other in first.chosen
            for role in self._catalogue.shared_roles(one, other) if not names_both else ():
                # A follow-up about a technology that is already chosen is the same conflict, not another.
                if (
                    self._fill(role, one, other)
                    and self._compete(role)
                    and not self._is_established(other, self._reaches(role))
                ):
                    reason = f"{one.name} and {other.name} are two choices for one role ({self._catalogue.roles[role].role})."
                    yield Verdict("same-role", reason, f"{role} {sorted((one.name, other.name))}")

    def _fill(self, role: str, one: Technology, other: Technology) -> bool:
        """Whether both are meant in this role: by their titles, or by being in the same files with no other role named."""
        meant = [
            {key for key, each in side.stance.roles if each is chosen}
            for side, chosen in ((self.older, one), (self.newer, other))
        ]
        if all(role in each for each in meant):
            return True
        return self._has_same_paths() and self._shares_subject() and all(not each or role in each for each in meant)

    def _compete(self, role: str) -> bool:
        """Whether two choices for a role are for the same job."""
        if self._has_same_paths():
            return True
        cues = frozenset().union(*self._catalogue.cues[role])
        if (self._sidelines(self.older) ^ self._sidelines(self.newer)) - cues:
            return False
        if self._reaches(role):
            return True
        ours, theirs = (self._subject(side) - cues for side in (self.older, self.newer))
        return self._overlaps and (self._same_area or not ours or not theirs or bool(ours & theirs))

    def _hazards(self) -> Iterator[Verdict]:
        first, second = self.older.stance.traits, self.newer.stance.traits
        for trait in first:
            for key, partner in self._catalogue.partners.get(trait, ()):
                hazard = self._catalogue.hazards[key]
                is_in_reach = self._overlaps or (hazard.reach == "project" and not self._are_separate_packages())
                if partner in second and partner not in first and trait not in second and is_in_reach:
                    yield Verdict("hazard", hazard.reason, key)

    def _values(self) -> Iterator[Verdict]:
        """Most differing numbers are for different settings, so the two titles must leave no doubt."""
        first, second = self.older.stance, self.newer.stance
        if not (self._overlaps and quantities.differ(first.amounts, second.amounts)) or set(first.chosen) != set(
            second.chosen
        ):
            return
        ours, theirs = (
            {root for root in side.topic if not root[0].isdigit()} - _VALUE_WORDS for side in (first, second)
        )
        titles = self.older.decision.title, self.newer.decision.title
        is_bare = not any(kind for kind, _ in (*first.amounts, *second.amounts))
        if is_bare and all(_ONE_OF_SEVERAL.search(each) and len(quantities.amounts(each)) == 1 for each in titles):
            return
        is_one_subject = self._same_area and not _are_qualified_apart(*titles)
        is_change = _CHANGE.match(titles[1]) and (ours <= theirs or is_one_subject)
        # In the very same files, a shared subject is enough. Sharing only what is counted, such as tokens, is not.
        is_retold = (
            self._has_same_paths()
            and (is_one_subject or ours <= theirs or theirs <= ours)
            and (ours & theirs) - quantities.counted(" ".join(titles)) - {"default"}
            and not _are_siblings(*titles)
            and not all(not kind and size in range(10) for kind, size in (*first.amounts, *second.amounts))  # Codes.
        )
        if ours & theirs and (ours == theirs or is_change or is_retold):
            yield Verdict("value", "They give two different values for what looks like one setting.")

    def could_be_restatement(self) -> bool:
        """Two decisions that differ in a name, a number or a "not" are never one, however alike they read."""
        marks = [
            (set(side.stance.amounts), set(side.stance.chosen), set(_NEGATION.findall(side.decision.title.lower())))
            for side in (self.older, self.newer)
        ]
        return marks[0] == marks[1]

    def _says_the_same(self) -> bool:
        ours, theirs = set(self.older.stance.topic), set(self.newer.stance.topic)
        if self.older.stance.chosen and not (self._subject(self.older) ^ self._subject(self.newer)) - self._all_cues():
            return True
        return len(ours & theirs) >= 2 and (ours <= theirs or theirs <= ours) and len(ours ^ theirs) <= 1

    def _all_cues(self) -> frozenset[str]:
        return frozenset().union(*(cue for role, _ in self.older.stance.roles for cue in self._catalogue.cues[role]))

    def _reaches(self, role: str) -> bool:
        return self._catalogue.roles[role].reach == "project" and not self._are_separate_packages()

    def _has_same_paths(self) -> bool:
        return self._same_area and set(self.older.decision.paths) == set(self.newer.decision.paths)

    def _are_separate_packages(self) -> bool:
        ours, theirs = (
            {_PACKAGE.match(stem) for stem in stems(side.decision.paths)} for side in (self.older, self.newer)
        )
        return all(ours | theirs) and not {each[0] for each in ours if each} & {each[0] for each in theirs if each}

    def _shares_subject(self) -> bool:
        return bool(self._subject(self.older) & self._subject(self.newer))

    @staticmethod
    def _subject(side: Side) -> set[str]:
        """What the title is about, besides the names of its choices."""
        return set(side.stance.topic).difference(_ADOPTING_VERBS, *(each.roots for each in side.stance.chosen))

    @staticmethod
    def _sidelines(side: Side) -> set[str]:
        return set(side.stance.topic) & _SIDELINES


def _are_qualified_apart(one: str, other: str) -> bool:
    """Whether the titles put different words before one that they share, as in `access tokens` and `refresh tokens`."""

    def qualifiers(title: str) -> dict[str, str]:
        roots = [next(iter(words.content([word]) - _VALUE_WORDS), "") for word in words.folded(title)]
        return {root: before for before, root in pairwise(roots) if root and before and not before[0].isdigit()}

    ours, theirs = qualifiers(one), qualifiers(other)
    return any(ours[root] != theirs[root] for root in ours.keys() & theirs.keys())


def _are_siblings(one: str, other: str) -> bool:
    """Whether the titles repeat a number, or fill one frame with other words, as `Skip forward 30 s` and `Skip back 15 s` do."""
    if set(re.findall(r"\d[\d.,]*", one)) & set(re.findall(r"\d[\d.,]*", other)):
        return True
    ours, theirs = (words.folded(re.sub(r"\d[\d.,]*", "0", title)) for title in (one, other))
    differ_in_words = words.content(ours) - words.content(theirs) and words.content(theirs) - words.content(ours)
    return bool(differ_in_words) and SequenceMatcher(None, ours, theirs).ratio() >= 0.5


def _names_in(rejected: str, title: str) -> Iterator[str]:
    """Words of a rejected alternative that the title writes as names: `SMOTE`, `TipTap`, or a capital in mid-sentence."""
    ours = words.split(rejected)
    for position, word in enumerate(words.split(title)):
        is_name = not word[1:].islower() or (position > 0 and word[0].isupper())
        if is_name and len(word) > 2 and word.isalpha() and len(ours) <= 2 and [word] == ours[:1]:
            yield word


def _why_in_rationale(decision: Decision, name: str) -> str:
    sentences = re.split(r"(?<=[.;])\s+", decision.rationale[:4000])
    return next((each for each in sentences if name.lower() in each.lower()), sentences[0])
