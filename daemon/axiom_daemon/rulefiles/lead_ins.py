"""Finding the heading, the line or the mark that sets a block's sense."""

import re
from typing import NamedTuple

from axiom_daemon.rulefiles import senses
from axiom_daemon.rulefiles.blocks import Block
from axiom_daemon.rulefiles.prose import last_sentence_of
from axiom_daemon.rulefiles.senses import Sense
from axiom_daemon.rulefiles.verbs import CLEAR_VERBS

_MOST_LABEL_WORDS = 4
_TURNS_TO_THE_CURE = re.compile(
    r"(?i)\b(?:instead|good|correct|right|better|preferred|fix|solution|alternatives?|why)\b"
)
_OPENS_AN_ORDER = CLEAR_VERBS | {"no", "never", "don't", "always"}
_REJECTED_COLUMN = re.compile(r"(?i)\W*(?:instead of|don't use|do not use|never use|not this)\W*")


class LeadIn(NamedTuple):
    text: str
    sense: Sense


NO_LEAD_IN = LeadIn("", "")


def is_rejected_column(name: str) -> bool:
    """Tell whether a table's column holds what not to do."""
    return name == senses.CROSS or senses.sense_of(name) in ("ban", "mistake") or bool(_REJECTED_COLUMN.fullmatch(name))


class LeadIns:
    """The lead-ins of one file's blocks. What a block gives to those under it is worked out once."""

    def __init__(self) -> None:
        self._given: dict[Block, LeadIn] = {}
        self._has_list: dict[Block, bool] = {}

    def of(self, block: Block) -> LeadIn:
        """Return the lead-in of a block's first sentence."""
        inherited = self._inherited(block)
        mark, _ = senses.without_mark(block.text)
        if block.kind == "row" or not mark:
            return inherited
        sense: Sense = "ban" if mark == senses.CROSS else "must"
        return inherited if inherited.sense == sense else LeadIn(mark, sense)

    def _inherited(self, block: Block) -> LeadIn:
        parent = block.parent
        if parent is None or block.kind == "heading":
            return NO_LEAD_IN
        if block.kind == "paragraph" and not self._takes_paragraphs(parent):
            return NO_LEAD_IN
        return self._given_by(parent)

    def _takes_paragraphs(self, parent: Block) -> bool:
        """Tell whether a block's paragraphs are its list. Beside a real list, they only comment on it."""
        if parent not in self._has_list:
            self._has_list[parent] = any(_holds_list(child) for child in parent.children)
        return not self._has_list[parent] and senses.is_bare(parent.text)

    def _given_by(self, block: Block) -> LeadIn:
        if block not in self._given:
            self._given[block] = self._work_out(block)
        return self._given[block]

    def _work_out(self, block: Block) -> LeadIn:
        if block.kind == "header" and any(map(is_rejected_column, block.cells)):
            return LeadIn(block.text, "mistake")
        last_sentence = last_sentence_of(block.text)
        introduces = block.kind == "heading" or last_sentence.endswith(":") or _is_label(block.text)
        sense = senses.sense_of(last_sentence) if introduces or senses.is_bare(last_sentence) else ""
        if sense and block.kind != "header":
            return LeadIn(last_sentence, sense)
        if block.parent is None or not _passes_sense_on(block, last_sentence):
            return NO_LEAD_IN
        from_above = self._given_by(block.parent)
        if block.kind == "paragraph" and last_sentence.endswith(":") and not senses.is_bare(from_above.text):
            return NO_LEAD_IN
        if block.kind == "heading" and from_above.sense in ("must", "allow"):
            return NO_LEAD_IN
        return from_above


def _holds_list(block: Block) -> bool:
    if block.kind == "paragraph":
        return any(child.kind == "item" for child in block.children)
    return block.kind == "item"


def _passes_sense_on(block: Block, last_sentence: str) -> bool:
    """Tell a block that only groups the entries under it, as "Git:" does, from one whose entries explain it."""
    if block.kind == "header":
        return True
    if _TURNS_TO_THE_CURE.search(last_sentence) or block.text[:1] in senses.MARKS:
        return False
    is_an_order = last_sentence.lower().partition(" ")[0] in _OPENS_AN_ORDER and last_sentence.endswith(":")
    return (block.kind == "paragraph" and not is_an_order) or _is_label(block.text)


def _is_label(text: str) -> bool:
    words = text.lower().lstrip("0123456789. ").split(maxsplit=_MOST_LABEL_WORDS)
    if not words or len(words) > _MOST_LABEL_WORDS or "`" in text:
        return False
    return senses.is_bare(text) or words[0] not in _OPENS_AN_ORDER
