"""Finding in a rule file the sentence that a decision is linked to, or what it has been reworded to."""

import re
from collections import defaultdict
from collections.abc import Container
from functools import cached_property

from axiom_client.protocol.decisions import SourceLink
from axiom_daemon.catalogue import words
from axiom_daemon.records.ids import derived_id
from axiom_daemon.rulefiles.passages import Passage, passages_in, words_of
from axiom_daemon.secrets import redact

# The share of their telling words that two sentences have in common.
_LEAST_LIKENESS = 0.45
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
        return SourceLink(self.path, passage.text, passage.lead_in, besides)

    def rewording_of(self, link: SourceLink, taken: Container[tuple[str, Wording]]) -> Passage | None:
        """Return the new passage that is most like a link's, other than those that are `taken` by other links."""
        for passage in self._like(link.text):
            is_taken = (self.path, wording_of(passage.text, passage.lead_in)) in taken
            if not is_taken and _hash_of(passage) not in link.besides.split():
                return passage
        return None

    def _like(self, text: str) -> list[Passage]:
        """List the passages that could be taken for a rewording of a text, the likeliest first."""
        wanted = _telling_words(text)
        candidates = {each for word in wanted for each in self._by_word.get(word, ())}
        likeness = {passage: 2 * len(wanted & its) / (len(wanted) + len(its)) for passage, its in candidates}
        alike = [passage for passage in likeness if likeness[passage] >= _LEAST_LIKENESS]
        return sorted(alike, key=lambda passage: (-likeness[passage], passage))

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[Passage, frozenset[str]]]]:
        by_word = defaultdict(list)
        for passage in self._passages.values():
            telling = _telling_words(passage.text)
            for word in telling:
                by_word[word].append((passage, telling))
        return by_word


def _telling_words(text: str) -> frozenset[str]:
    roots = frozenset(words.roots(text))
    return roots - _SAYS_NOTHING or roots


def _hash_of(passage: Passage) -> str:
    return derived_id(repr(wording_of(passage.text, passage.lead_in)))[:_HASH_CHARACTERS]
