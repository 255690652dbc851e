"""Corrections and decisions in what a person typed, by simple cues."""

import re
from collections.abc import Iterable, Iterator

from axiom_client.protocol.capture import ProposalKind
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Technology, built_in
from axiom_daemon.memory.recall import word_roots
from axiom_daemon.secrets import redacted_opening
from axiom_daemon.sessions import prompts

_HOST_TEXT = re.compile(
    r"(?s)<(system-reminder|hook_context|session_context|task-notification|local-command-\w+|command-\w+|bash-\w+|ide_\w+)\b.*?(?:</\1>|\Z)"
)
_HOST_OPENINGS = ("Stop hook feedback", "This session is being continued", "Caveat:", "[Request interrupted")
# Axiom's own text may be pasted back, and what follows its first line is all of a piece.
_AXIOM_TEXT = re.compile(
    r"(?ms)^\W*Axiom(?::| stopped| asks| warns).*|^## (?:Binding decisions|Last session|Remember|Project)$.*"
)
# Code, quotations and pasted lines of a briefing are not the person's own words.
_QUOTED = re.compile(r"(?ms)^```.*?(?:^```|\Z)|^(?:>|    |\t|- [a-z][a-z0-9]{7}\b[:( ])[^\n]*")
_LEAD_IN = r"(?:(?:no|nope|ok|okay|also|and|but|please|actually|so|again|wait|yes|hey)\b[,.:!]? +)*"
_CUES: dict[ProposalKind, re.Pattern[str]] = {
    "decision": re.compile(
        rf"(?i){_LEAD_IN}(?:we(?: will|'ll| are going to|'re going to) (?:use|go with|stick)|"
        r"we(?:'ve| have)? (?:decided|agreed|chosen?)|"
        r"we(?:'re| are) (?:going with|standardi[sz]ing|switching to)|"
        r"let's (?:use|go with|stick (?:with|to)|standardi[sz]e|switch to)|"
        r"decision:|i(?:'ve| have)? decided)"
    ),
    "feedback": re.compile(
        rf"(?i){_LEAD_IN}(?:(?:you (?:should|must) |we )?(?:always|never(?! ?mind)) \w+|"
        r"(?:don't|do not) ever|stop \w+ing|from now on|"
        r"going forward|in (?:the )?future|next time|i(?:'ve| have)? (?:already )?told you|"
        r"remember (?:to|that)|we (?:don't|do not) use)|"
        r"(?:no|nope|wrong|that's wrong)\b[,.!—-].*\b(?:use|instead|should|don't|do not)\b|.*\bfrom now on\b|"
        rf"{_LEAD_IN}(?:don't|do not) use\b|{_LEAD_IN}use \S+(?:,? not| instead of| rather than) "
    ),
}
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<![Nn]o[.!])\s+|\n+")
_TEMPORARY = re.compile(r"(?i)\b(?:for now|this time|just this once|yet)\b")
_CUE_WORDS = "always never decided agreed from on forward future remember stop instead we'll we're let's"
_MAX_PROMPT_CHARACTERS = 1 << 20
_MAX_TYPED_CHARACTERS = 20_000
_MIN_STATEMENT_CHARACTERS = 15
_MAX_STATEMENT_CHARACTERS = 300
# A record that has this share of a sentence's words already says the same.
_RECORDED_SHARE = 0.6


def typed_by_person(prompt: str) -> str:
    """Remove from a prompt what the host, or Axiom, put in it, and its secrets."""
    text = _HOST_TEXT.sub("", prompt[:_MAX_PROMPT_CHARACTERS]).strip()
    if text.startswith(_HOST_OPENINGS):
        return ""
    typed = _AXIOM_TEXT.sub("", text).strip()
    return redacted_opening(typed, _MAX_TYPED_CHARACTERS)


# A sentence that reads as a correction or a decision, with the kind of proposal that it would make.
Statement = tuple[ProposalKind, str]


def statements(typed: str) -> Iterator[Statement]:
    """Yield each sentence that reads as a lasting correction or decision, after its kind."""
    own_words = _QUOTED.sub("", typed).replace("’", "'")
    for piece in _SENTENCE_BREAK.split(own_words):
        sentence = piece.strip("-* ")
        if kind := _kind_of(sentence):
            yield kind, sentence


def _kind_of(sentence: str) -> ProposalKind | None:
    if not _MIN_STATEMENT_CHARACTERS <= len(sentence) <= _MAX_STATEMENT_CHARACTERS:
        return None
    if sentence.endswith("?") or _TEMPORARY.search(sentence):
        return None
    for kind, cue in _CUES.items():
        # "Let's go with the second option" means nothing outside its conversation.
        if cue.match(sentence) and prompts.kind_of(sentence) != "reply":
            return kind
    return None


def names_technology(text: str) -> bool:
    """Say whether the text names a technology in the catalogue."""
    mentions = built_in().mentions(words.split_lower(text))
    return any(_is_meant(technology, text) for _, _, technology in mentions)


def _is_meant(technology: Technology, text: str) -> bool:
    """A name that is also an everyday word counts only as code, or as its makers spell it."""
    name = technology.name
    if not technology.is_word or f"`{name.lower()}`" in text:
        return True
    # Any word has a capital at the very start of the text.
    return name[0].isupper() and name in text[1:]


def title_of(sentence: str) -> str:
    """Make a title of a sentence: no lead-in such as "okay, so", no full stop, and a capital first letter."""
    plain = re.sub(rf"(?i)^{_LEAD_IN}", "", sentence).rstrip(".!")
    return plain[:1].upper() + plain[1:]


def is_recorded(sentence: str, records: Iterable[str]) -> bool:
    """Say whether one of the records' texts already has most of the sentence's words."""
    topic = word_roots(title_of(sentence)) - word_roots(_CUE_WORDS)
    if not topic:
        return True
    fewest = min(len(topic), 3)  # Two words in common can be chance.
    needed = max(_RECORDED_SHARE * len(topic), fewest)
    return any(len(topic & word_roots(text)) >= needed for text in records)
