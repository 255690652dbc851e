"""A rule file as the sentences that a decision can be linked to, however the file is laid out."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from axiom_daemon.rulefiles import senses
from axiom_daemon.rulefiles.blocks import Block, blocks_in
from axiom_daemon.rulefiles.lead_ins import NO_LEAD_IN, LeadIn, LeadIns
from axiom_daemon.rulefiles.prose import plain, sentences_of

_TOKEN = re.compile(r"[\w@*/.+#-]+")
_MARKS_AS_WORDS = str.maketrans({senses.CROSS: " dont ", senses.TICK: " do ", "’": None, "'": None})
_COMMENT = re.compile(r"(?:^|\s)(?:#|//+|--|/\*+|^\*)\s+(.*)")
_RULE_IN_COMMENT = re.compile(r"(?i)\b(?:never|always|must|do not|don't|avoid|prefer|forbidden|required|only use)\b")
_RULE_AS_HEADING = re.compile(
    r"(?i)\W*(?:[\w .]{1,20}[:.] )?(?:never|always|do not|don't|avoid|prefer|use|no) \S+ \S"
    r"|(?:rule|convention|principle) #?\d+[:.] \S+ \S"
)
_PROSE_LANGUAGES = ("md", "markdown", "mdx", "diff")


class Passage(NamedTuple):
    """A sentence of a paragraph or a list item, a row of a table, or a comment or a heading that gives an order."""

    line: int
    text: str
    """Without emphasis, links or a list's mark."""
    lead_in: str = ""
    """The heading, the line above it or the mark that sets its sense, such as "Never:", if one does."""


class BlockPassages(NamedTuple):
    block: Block
    lead_in: LeadIn
    """That of the first passage. Those after it are whole sentences, which stand by themselves."""
    passages: list[Passage]


def passages_in(text: str) -> list[Passage]:
    """List all of a file's passages in order, whether or not they state a rule."""
    return [passage for each in passages_by_block(text) for passage in each.passages]


def passages_by_block(text: str) -> list[BlockPassages]:
    """List each of a file's blocks with its passages."""
    lead_ins = LeadIns()
    found = []
    for block in blocks_in(text):
        if block.kind == "code":
            found.append(BlockPassages(block, NO_LEAD_IN, list(_comments(block))))
        else:
            lead_in = lead_ins.of(block)
            found.append(BlockPassages(block, lead_in, _passages(block, lead_in)))
    return found


def words_of(text: str) -> tuple[str, ...]:
    """Return the words that a passage is compared by, so that its case, spacing and punctuation do not matter."""
    tokens = _TOKEN.findall(text.casefold().translate(_MARKS_AS_WORDS))
    return tuple(token.rstrip(".-@") for token in tokens if token.strip("@*/.+#-"))


def _passages(block: Block, lead_in: LeadIn) -> list[Passage]:
    if block.kind == "header" or not block.text:
        return []
    if block.kind == "row":
        return [Passage(block.number, block.text, lead_in.text)]
    if block.kind == "heading":
        is_rule = _RULE_AS_HEADING.match(block.text) and not senses.sense_of(block.text)
        return [Passage(block.number, block.text)] if is_rule else []
    _, text = senses.without_mark(block.text)
    words_by_line_end = list(accumulate(len(plain(line.text).split()) for line in block.lines[:-1]))
    words_so_far = len(block.text.split()) - len(text.split())
    passages: list[Passage] = []
    for sentence in sentences_of(text):
        line = block.lines[bisect_right(words_by_line_end, words_so_far)]
        passages.append(Passage(line.number, sentence, "" if passages else lead_in.text))
        words_so_far += len(sentence.split())
    return passages


def _comments(code: Block) -> Iterator[Passage]:
    if code.language in _PROSE_LANGUAGES:
        return
    for line in code.lines:
        comment = _COMMENT.search(" ".join(line.text.split()))
        if comment and _RULE_IN_COMMENT.search(comment[1]):
            for sentence in sentences_of(plain(comment[1].removesuffix("*/"))):
                mark, text = senses.without_mark(sentence)
                yield Passage(line.number, text, mark)
