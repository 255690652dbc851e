"""Finding in a rule file the sentence that a decision is linked to, or what it has been reworded to."""

import re
from collections import defaultdict
from collections.abc import Container
from functools import cached_property
from itertools import pairwise

from axiom_client.protocol.decisions import SourceLink
from axiom_daemon.catalogue import words
from axiom_daemon.records.ids import derived_id
from axiom_daemon.rulefiles.passages import Passage, passages_in, words_of
from axiom_daemon.secrets import redact

# The share of their telling words that two sentences have in common, for one that stands in the other's place and for
# one that stands anywhere.
_LEAST_LIKENESS = 0.4
_CLEAR_LIKENESS = 0.6
# A rule that has gained a reason or lost a clause keeps this share of the shorter version's words, and at least two.
_KEPT_SHARE = 0.75
_HASH_CHARACTERS = 4
_OPENING_BAN = re.compile(r"^(?:do not|avoid) ")
_SAYS_NOTHING = words.roots(
    "always never must should shall avoid prefer use using run do dont not no only ever any all every instead rather "
    "please forbidden allowed important file files code"
)

Wording = tuple[tuple[str, ...], tuple[str, ...]]


def wording_of(text: str, lead_in: str) -> Wording:
    """Return what two spellings of one rule share."""
    return words_of(text), words_of(lead_in)


def keeps_the_words_of(text: str, earlier: str) -> bool:
    """Say whether a rule still has all the telling words of an earlier version."""
    return _telling_words(earlier) <= _telling_words(text)


def digest_of(text: str) -> str:
    """Hash a whole document, leaving aside its spacing and letter case."""
    return derived_id(" ".join(text.casefold().split()))


class RuleFile:
    """The passages of one rule file, whose path is from the top of the checkout."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._passages: dict[Wording, Passage] = {}
        for passage in passages_in(redact(text)):
            self._passages.setdefault(wording_of(passage.text, passage.lead_in), passage)

    def find(self, link: SourceLink) -> Passage | None:
        """Return the passage that says just what a link quotes."""
        return self._passages.get(wording_of(link.text, link.under))

    def holding(self, title: str) -> Passage | None:
        """Return the shortest passage that has all of a title's words in order, but for any that open it as a ban."""
        wanted = _OPENING_BAN.sub("", " ".join(words_of(title)))
        holders = [passage for (text, _), passage in self._passages.items() if f" {wanted} " in f" {' '.join(text)} "]
        return min(holders, key=lambda passage: len(passage.text), default=None)

    def link_to(self, passage: Passage) -> SourceLink:
        """Return the link to store with a decision that one of the passages states."""
        others = [other for other in self._like(passage.text) if other != passage]
        besides = " ".join(sorted({_hash_of(other) for other in others}))
        between = " ".join(self._neighbours[_hash_of(passage)])
        return SourceLink(self.path, passage.text, passage.lead_in, besides, between)

    def rewording_of(self, link: SourceLink, taken: Container[tuple[str, Wording]]) -> Passage | None:
        """Return the new passage that is most like a link's, other than those that are `taken` by other links."""
        for passage in self._like(link.text):
            is_taken = (self.path, wording_of(passage.text, passage.lead_in)) in taken
            if is_taken or _hash_of(passage) in link.besides.split():
                continue
            if _are_clearly_alike(link.text, passage.text) or self._may_be_in_place_of(link, passage):
                return passage
        return None

    def _may_be_in_place_of(self, link: SourceLink, passage: Passage) -> bool:
        """Say whether a passage is next to one that the link's was next to, or all of those are gone too."""
        remaining = self._neighbours.keys() & link.between.split()
        return not remaining or not remaining.isdisjoint(self._neighbours[_hash_of(passage)])

    @cached_property
    def _neighbours(self) -> dict[str, list[str]]:
        """By its hash, the hashes of the passages before and after each."""
        hashes = [_hash_of(passage) for passage in self._passages.values()]
        neighbours: dict[str, list[str]] = {each: [] for each in hashes}
        for before, after in pairwise(hashes):
            neighbours[before].append(after)
            neighbours[after].append(before)
        return neighbours

    def _like(self, text: str) -> list[Passage]:
        """List the passages that could be taken for a rewording of a text, the likeliest first."""
        wanted = _telling_words(text)
        candidates = {each for word in wanted for each in self._by_word.get(word, ())}
        alike = []
        for passage, its in candidates:
            likeness = _likeness(wanted, its)
            if likeness >= _LEAST_LIKENESS or wanted <= its or _is_extended(wanted, its):
                alike.append((-likeness, passage))
        return [passage for _, passage in sorted(alike)]

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[Passage, frozenset[str]]]]:
        by_word = defaultdict(list)
        for passage in self._passages.values():
            telling = _telling_words(passage.text)
            for word in telling:
                by_word[word].append((passage, telling))
        return by_word


def _are_clearly_alike(one: str, other: str) -> bool:
    ours = _telling_words(one)
    theirs = _telling_words(other)
    return _likeness(ours, theirs) >= _CLEAR_LIKENESS or _is_extended(ours, theirs)


def _likeness(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _is_extended(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    shared = len(ours & theirs)
    return shared > 1 and shared >= _KEPT_SHARE * min(len(ours), len(theirs))


def _telling_words(text: str) -> frozenset[str]:
    roots = words.roots(text)
    return roots - _SAYS_NOTHING or roots


def _hash_of(passage: Passage) -> str:
    return derived_id(repr(wording_of(passage.text, passage.lead_in)))[:_HASH_CHARACTERS]
