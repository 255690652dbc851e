"""What a heading or an introducing line makes of the list under it: bans, duties, or things to ask about first."""

import re
from typing import Literal

from axiom_daemon.rulefiles.prose import mask_asides
from axiom_daemon.rulefiles.verbs import VERBS

Sense = Literal["ban", "must", "ask", "allow", "mistake", ""]
"""Under "mistake", an entry may name the mistake or its cure."""

CROSS = "❌"
TICK = "✅"
MARKS = dict.fromkeys("❌✗✘✖❎🚫⛔👎", CROSS) | dict.fromkeys("✅✓✔☑👍", TICK)

_LONGEST_LEAD_IN = 250
_WORD = re.compile(r"[a-z]+")
# Words that a bare lead-in may have besides those that give its sense.
_FILLER = frozenset(
    """
    a absolute absolutely action actions agent agents ai all an and any anything are assistant at behavior behaviors
    behaviour circumstances claude code coding command commands common costs critical dependencies ever example examples
    explicitly file files following general hard here i important is it items key libraries list llm of operations
    packages pattern patterns please practice practices rule rules strict strictly style that the these thing things
    this to tools under we what which will you
    """.split()
)
_BARE: dict[Sense, str] = {
    "ban": "never, never do, do not, do not do, dont, donts, dont do, do nots, not, not do, must not, must not do, "
    "must never, must never do, should not, should not do, should never, should never do, shall not, may not, cannot, "
    "cannot do, avoid, must avoid, should avoid, forbidden, prohibited, prohibitions, banned, disallowed, not allowed, "
    "not permitted, never allowed, off limits, no nos, no go, no gos, refrain from, "
    "no should, nos, no, unacceptable, not acceptable, discouraged",
    "must": "always, always do, do, dos, must, must do, musts, must always, should, should do, should always, shall",
    "ask": "ask, ask first, ask before, ask before doing, always ask, always ask first, always ask before, "
    "confirm first, needs approval, need approval, requires approval, require approval, requiring approval, "
    "requires confirmation, approval required, ask for approval, ask permission, ask for permission, requires permission",
    "allow": "allowed, may, can, can do, permitted, acceptable, ok, safe, allowed without asking, always allowed, "
    "allowed without prompt, allowed without approval, exception, exceptions",
    "mistake": "anti, antipatterns, antipattern, anti avoid, mistakes, mistakes avoid, pitfalls, pitfalls avoid, bad, "
    "wrong, incorrect, red flags, smells, non goals, out scope, deprecated",
}
_SENSE_BY_PHRASE = {phrase: sense for sense, phrases in _BARE.items() for phrase in phrases.split(", ")}
_NEGATION = re.compile(r"\b(?:never|(?:do|must|should|shall|may) not|dont|mustnt|shouldnt|cannot|avoid|refrain from)\b")
_FORBIDDEN = re.compile(r"\b(?:forbidden|prohibited|banned|disallowed|not (?:allowed|permitted)|off limits)\b")
_NAMES_BANS = re.compile(r"^(?:\w+ ){1,3}(?:not to|to not) \w+|\bdonts$")
_MISTAKES = re.compile(
    r"\b(?:anti ?patterns?|mistakes|pitfalls|bad (?:practices|habits|examples?))\b|\b(?:get|be) .*rejected$"
)
_DUTY = re.compile(r"\b(?:must|always|shall|should|(?:needs?|ha(?:s|ve)|required|expected) to)\b")
_ASKING = re.compile(r"\b(?:ask|confirm|approval|permission|confirmation|check with)\b.* (?:before|first|for)$")
_POINTS_AHEAD = re.compile(r"\b(?:following|these|below)\b|\b(?:such as|like|including)$")
_LEAVES_OPEN = frozenset("when if for in on to with from into under inside by of".split())
_TURNS_ROUND = re.compile(r"\b(?:instead|rather|but|except|unless|forget|hesitate|to avoid [a-z]+)\b")


def without_mark(text: str) -> tuple[str, str]:
    """Return CROSS, TICK or nothing for the mark that a text opens with, and the rest of the text."""
    if text[:1] in MARKS:
        return MARKS[text[0]], text[1:].lstrip()
    return "", text


def is_bare(text: str) -> bool:
    """Tell whether a line gives a sense and says nothing else, as "Never:" and "Things to avoid" do."""
    return len(text) <= _LONGEST_LEAD_IN and bool(_bare_sense(_words(text)))


def sense_of(text: str) -> Sense:
    """Return the sense that a heading, or the last sentence before a list, gives to the list's entries."""
    if len(text) > _LONGEST_LEAD_IN:
        return ""
    words = _words(text)
    mark, _ = without_mark(text)
    if sense := _bare_sense(words) or _sense_of_opening(words):
        return sense
    if _MISTAKES.search(" ".join(words)) and not _NEGATION.match(" ".join(words)):
        return "mistake"
    if mark == CROSS and not _NEGATION.search(" ".join(words)):
        return "mistake"
    for part in re.split(r": | [-–—/] |[()]", text.rstrip(":")):
        if sense := _bare_sense(_words(part)):
            return sense if sense in ("ban", "ask", "mistake") and not _is_two_sided(words) else ""
    return ""


def _words(text: str) -> list[str]:
    masked = re.sub(r"\(x+\)", "", mask_asides(text))
    return _WORD.findall(masked.lower().replace("'", ""))


def _is_two_sided(words: list[str]) -> bool:
    """Tell a heading such as "Do / Don't", which has lists of both kinds under it."""
    return bool(words) and words[0] in ("do", "dos", "always", "good", "allowed") and words[1:2] != ["not"]


def _bare_sense(words: list[str]) -> Sense:
    return _SENSE_BY_PHRASE.get(" ".join(word for word in words if word not in _FILLER), "")


def _sense_of_opening(words: list[str]) -> Sense:
    """Return the sense of a sentence that the list finishes, as in "In tests, agents must not:"."""
    sentence = " ".join(words)
    if _is_two_sided(words) and {"dont", "donts", "never"}.intersection(words[1:3]):
        return ""
    if _NAMES_BANS.search(sentence):
        return "" if _TURNS_ROUND.search(sentence) or {"do", "dos"}.intersection(words[:-1]) else "ban"
    negation = _NEGATION.search(sentence)
    if negation and _is_left_open(sentence[negation.end() :].split()):
        return "" if _TURNS_ROUND.search(sentence.partition(" unless ")[0]) else "ban"
    if _FORBIDDEN.search(sentence) and _names_what_is_forbidden(words):
        return "ban"
    if negation:
        return ""
    if _ASKING.search(sentence):
        return "ask"
    if duty := _DUTY.search(sentence):
        return "must" if _is_left_open(sentence[duty.end() :].split()) else ""
    return ""


def _is_left_open(rest: list[str]) -> bool:
    """Tell whether the words after "never" or "must" lack the object that the list then gives."""
    if all(word in VERBS or word in ("or", "ever", "always", "manually", "directly", "using") for word in rest):
        return True
    if rest[0] in ("without", "unless", "in", "when", "during", "while"):
        return True
    return rest[-1] in _LEAVES_OPEN or bool(_POINTS_AHEAD.search(" ".join(rest)))


def _names_what_is_forbidden(words: list[str]) -> bool:
    sentence = " ".join(words)
    if _TURNS_ROUND.search(sentence) or ({"allowed", "required"}.intersection(words) and "not" not in words):
        return False
    return bool(_POINTS_AHEAD.search(sentence)) or (len(words) <= 4 and not {"is", "are"}.intersection(words))
