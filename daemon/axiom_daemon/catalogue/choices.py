"""Which technologies a title chooses, and for which roles.

A technology that is only mentioned, compared or moved away from is not a choice.
"""

import re
from collections.abc import Sequence

from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Catalogue, Mention, Technology
from axiom_daemon.catalogue.refusals import CUT

_ARTICLES = frozenset("the a an our all plain".split())
# What the word before a name says of it: that it is chosen, that it may be chosen, or that it is only mentioned.
_CHOOSING = frozenset("use uses using adopt with prefer to via on".split())
_MAYBE_CHOOSING = frozenset(
    "use uses using adopt adopts with via through on in to as by into onto under keep choose prefer pick is are".split()
)
_ONLY_MENTIONING = frozenset(
    "than like unlike of against for legacy old existing former import imports export exports".split()
)
# What the word after a name says of it: that it is an adjective, as in "Redis-compatible", or that its phrase ends.
_ADJECTIVE_ENDINGS = frozenset("style compatible like free era".split())
_PHRASE_ENDS = frozenset(["", ",", ";", "and", "for", "as", "everywhere"])
_MOVES_DATA = re.compile(
    r"(?i)\b(?:import|migrat|export|cop[yi]|read|mov|extract|sync|load|pull|port|backfill|ingest|replicat|convert)"
)


class AdoptedTitle:
    """The part of a title that is left when the phrases that it rejects are cut out."""

    def __init__(self, text: str, catalogue: Catalogue) -> None:
        self._text = text
        self._catalogue = catalogue
        self._written = words.split(text)
        self._folded = tuple(word.lower() for word in self._written)
        self.topic = words.roots_of_words(self._folded)
        """The roots of its words."""

    def choices(self) -> tuple[Technology, ...]:
        """Return the technologies that the title chooses, in order and each once."""
        mentions = self._catalogue.mentions(self._folded)
        chosen = [mention.technology for mention in mentions if self._is_choice(mention)]
        return tuple(dict.fromkeys(chosen))

    def roles_meant(self, technology: Technology, paths: Sequence[str]) -> list[str]:
        """Return the roles that a choice is for: those that the title cues, that need no cue, or that the paths cue.

        The first of the three that gives any role is the answer.
        """
        if cued_roles := self._roles_cued_by_title(technology):
            return cued_roles
        if default_roles := [role for role, choice in technology.roles.items() if not choice.cued]:
            return default_roles
        return self._roles_cued_by(words.roots(" ".join(paths)), technology)

    def _is_choice(self, mention: Mention) -> bool:
        if self._is_only_mentioned(mention):
            return False
        technology = mention.technology
        if technology.is_word and self._folded[mention.start : mention.end] == words.split_lower(technology.name):
            return self._is_meant_as_name(mention)
        return True

    def _is_only_mentioned(self, mention: Mention) -> bool:
        if self._word_after(mention) in _ADJECTIVE_ENDINGS:
            return True
        before = self._word_before(mention)
        if before == "from":
            return _MOVES_DATA.search(self._text) is not None
        if before == "for" and self._text.startswith(CUT):
            return False  # "Swap Joi for Zod".
        return before in _ONLY_MENTIONING

    def _is_meant_as_name(self, mention: Mention) -> bool:
        """Say whether `requests`, `Room` or `Go` is the technology here, and not the everyday word."""
        if mention.start == 0:
            return self._is_first_word_a_name(mention)
        if mention.technology.name[0].isupper():
            return self._written[mention.start][0].isupper()
        before = self._word_before(mention)
        if before in _CHOOSING and self._word_after(mention) in _PHRASE_ENDS:
            return True
        return before in _MAYBE_CHOOSING and bool(self._roles_cued_by_title(mention.technology))

    def _is_first_word_a_name(self, mention: Mention) -> bool:
        """Judge by the words that follow, since any first word may have a capital."""
        after = self._word_after(mention)
        if after in _PHRASE_ENDS:
            return True
        first_word = self._written[0]
        if first_word != mention.technology.name:
            return False
        is_subject_of_verb = after.endswith("s") and not first_word.islower()
        return is_subject_of_verb or bool(self._roles_cued_by_title(mention.technology))

    def _word_before(self, mention: Mention) -> str:
        """Return the nearest earlier word that is not an article. "On top of" counts as "on"."""
        earlier = self._folded[: mention.start]
        if earlier[-2:] == ("top", "of"):
            return "on"
        for word in reversed(earlier):
            if word not in _ARTICLES:
                return word
        return ""

    def _word_after(self, mention: Mention) -> str:
        return self._folded[mention.end] if mention.end < len(self._folded) else ""

    def _roles_cued_by_title(self, technology: Technology) -> list[str]:
        other_words = self.topic - words.roots(technology.name)
        return self._roles_cued_by(other_words, technology)

    def _roles_cued_by(self, roots: frozenset[str], technology: Technology) -> list[str]:
        return [role for role in technology.roles if self._catalogue.is_cued(role, roots)]
