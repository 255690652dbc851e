"""Corrections and decisions in what a person typed, by simple cues."""

import re
from collections.abc import Iterable, Iterator

from axiom_client.protocol.capture import ProposalKind
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import built_in
from axiom_daemon.memory.recall import roots

_HOST_TEXT = re.compile(
    r"(?s)<(system-reminder|hook_context|session_context|task-notification|local-command-\w+|command-\w+|bash-\w+|ide_\w+)\b.*?(?:</\1>|\Z)"
)
_HOST_OPENINGS = ("Stop hook feedback", "This session is being continued", "Caveat:", "[Request interrupted")
# Axiom's own text may be pasted back, and what follows its first line is all of a piece.
_OUR_TEXT = re.compile(
    r"(?ms)^\W*Axiom(?::| stopped| asks| warns).*|^## (?:Binding decisions|Last session|Remember|Project)$.*"
)
_NOT_SAID = re.compile(r"(?ms)^```.*?(?:^```|\Z)|^(?:>|    |\t|- [a-z][a-z0-9]{7}\b[:( ])[^\n]*")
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
_MAX_TYPED_CHARACTERS = 20_000
_ALREADY_SAID = 0.6


def typed_by_person(prompt: str) -> str:
    """A prompt without what the host, or Axiom, put in it."""
    text = _HOST_TEXT.sub("", prompt[: 1 << 20]).strip()
    return "" if text.startswith(_HOST_OPENINGS) else _OUR_TEXT.sub("", text).strip()[:_MAX_TYPED_CHARACTERS]


def statements(typed: str) -> Iterator[tuple[ProposalKind, str]]:
    """Each sentence that reads as a lasting correction or decision."""
    for sentence in re.split(r"(?<=[.!?])(?<![Nn]o[.!])\s+|\n+", _NOT_SAID.sub("", typed).replace("’", "'")):
        said = sentence.strip("-* ")
        if (
            15 <= len(said) <= 300
            and not said.endswith("?")
            and not re.search(r"(?i)\b(?:for now|this time|just this once|yet)\b", said)
        ):
            yield from [(kind, said) for kind, cue in _CUES.items() if cue.match(said)][:1]


def names_technology(text: str) -> bool:
    """One of the catalogue's. A name that is also an everyday word counts only as its makers spell it, or as code."""
    found = (technology for _, _, technology in built_in().mentions(words.folded(text)))
    return any(
        not each.is_word or f"`{each.name.lower()}`" in text or (each.name[0].isupper() and each.name in text[1:])
        for each in found
    )


def title_of(sentence: str) -> str:
    plain = re.sub(rf"(?i)^{_LEAD_IN}", "", sentence).rstrip(".!")
    return plain[:1].upper() + plain[1:]


def is_recorded(sentence: str, records: Iterable[str]) -> bool:
    """Whether one of the texts already has most of the sentence's words."""
    said = roots(title_of(sentence)) - roots(
        "always never decided agreed from on forward future remember stop instead we'll we're let's"
    )
    enough = max(_ALREADY_SAID * len(said), min(len(said), 3))  # Two words in common can be chance.
    return not said or any(len(said & roots(text)) >= enough for text in records)
