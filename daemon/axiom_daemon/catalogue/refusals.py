"""Finding the phrases that a title or a constraint rejects."""

import re
from collections.abc import Iterator

from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Catalogue, Technology

# What stands in a title in place of a phrase that was cut out of it.
CUT = ","

_PHRASE_END = (
    r"(?=[;:()—–]|, (?!\S+(?:,| or | and |$))|\. | - |\.?$"
    r"| (?:for|in|on|at|because|since|when|until|unless|to|with|by|but|as)\b)"
)
# In these four patterns, the group `what` is the rejected phrase.
# "Instead of Joi", "drop Joi".
_REFUSAL = re.compile(
    r"(?<![\w-])(?:(?:do not|don't|never|must not|will not|won't|no longer|stop) (?:use|using|add|adopt|import|install|depend on)"
    r"|instead of|rather than|in place of|in preference to|not|no more|no|never|neither|avoid|without|ban|forbid|reject"
    r"|(?:drop|remove|retire|replace|swap(?: out)?|deprecate|ditch|abandon|supersede)s?"
    r"|replacing|dropping|phase out|(?:move|migrate) off|away from)"
    rf" (?P<what>.{{1,120}}?){_PHRASE_END}",
    re.IGNORECASE,
)
# "From Joi to Zod".
_MOVE = re.compile(r"(?<![\w-])from (?P<what>.{1,80}?)(?= to )", re.IGNORECASE)
# Without one of these before it, "from A to B" is a range or a route.
_MOVING = re.compile(
    r"(?i)^\W*$|: $|\b(?:mov|migrat|switch|chang|upgrad|downgrad|port|convert|transition|go\b|going|went|shift|swap|"
    r"rais|lower|bump|increas|decreas|reduc|cut|extend|shorten|renam|rewrit|revert|away|back\b)"
)
# "Zod over Joi".
_PREFERENCE = re.compile(r"(?<![\w-])over (?P<what>.{1,80}?)" + _PHRASE_END, re.IGNORECASE)
# "Joi is banned".
_VERDICT = re.compile(
    r"(?:^|(?<=[;:,] ))(?P<what>[^;:,]{1,80}?) (?:is|are|was|were|stays?) "
    r"(?:banned|forbidden|deprecated|rejected|retired|dropped|removed|out\b|ruled out|not (?:allowed|used|permitted)|replaced)",
    re.IGNORECASE,
)
_PREFERRING_VERB = re.compile(r"(?i)\b(?:prefer|choose|chose|pick)")
_NON_PREFIX = re.compile(r"(?i)\bnon-(?=\w)")
_BAN = re.compile(r"(?:no|never|do not|don't|must not|avoid)\b", re.IGNORECASE)
_NEGATION = re.compile(r"(?i)\b(?:no|not|never|nothing|don't)\b")
_LIST_SEPARATOR = re.compile(r", | or | nor ")


def split_title(title: str, catalogue: Catalogue) -> tuple[str, list[str]]:
    """Return the title without the phrases that it rejects, and those phrases."""
    refused: list[str] = []

    def cut(match: re.Match[str]) -> str:
        refused.append(match["what"])
        return CUT

    def cut_if_move(match: re.Match[str]) -> str:
        return cut(match) if _MOVING.search(match.string[: match.start()]) else match.group()

    def cut_if_preference(match: re.Match[str]) -> str:
        return cut(match) if is_preference(match.string, match.start(), match["what"], catalogue) else match.group()

    # "Non-blocking" must not count as the word "blocking".
    adopted = _NON_PREFIX.sub("non", title)
    adopted = _VERDICT.sub(cut, adopted)
    adopted = _MOVE.sub(cut_if_move, adopted)
    adopted = _REFUSAL.sub(cut, adopted)
    adopted = _PREFERENCE.sub(cut_if_preference, adopted)
    return adopted, refused


def is_preference(title: str, position: int, phrase: str, catalogue: Catalogue) -> bool:
    """Say whether the "over PHRASE" at a position states a preference, as in "Zod over Joi" but not "JSON over HTTP"."""
    if _PREFERRING_VERB.search(title):
        return True
    before = _technologies_in(title[:position], catalogue)
    after = _technologies_in(phrase, catalogue)
    return any(catalogue.shared_roles(one, other) for one in before for other in after)


def _technologies_in(text: str, catalogue: Catalogue) -> set[Technology]:
    return {mention.technology for mention in catalogue.mentions(words.split_lower(text))}


def forbids(text: str) -> bool:
    """Say whether a title or a constraint has a word such as "never"."""
    return _NEGATION.search(text) is not None


def prohibitions(constraints: tuple[str, ...]) -> list[str]:
    """Return the constraints that forbid something."""
    return [constraint for constraint in constraints if forbids(constraint)]


def banned_phrases(constraint: str) -> Iterator[str]:
    """Yield each thing that a constraint such as "Never use Joi or Yup" bans."""
    if not _BAN.match(constraint):
        return
    for match in _REFUSAL.finditer(constraint):
        yield from _LIST_SEPARATOR.split(match["what"])
