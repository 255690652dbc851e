"""What the headings and the lines above a block say about the rules in it."""

import re
from typing import NamedTuple

from axiom_daemon.imports.rules import grammar, scopes, topics
from axiom_daemon.rulefiles import senses
from axiom_daemon.rulefiles.blocks import Block
from axiom_daemon.rulefiles.prose import last_sentence_of, sentences_of

_LONGEST_CONDITION = 120
_MOST_LABEL_WORDS = 5
_NUMBERING = re.compile(r"^\W*(?:step )?[\d.]+[.):]? +", re.IGNORECASE)
_ADDRESS = re.compile(
    r"(?i)(?:for|when working (?:in|on|with)) (?:ai|agents|llms|claude|this|the (?:project|repo|code))"
)
_NO_CONDITION = re.compile(
    r"(?i)when (?:to|not to)\b|for (?:example|instance|more|detail)|in (?:general|short|summary)"
)


class Surroundings(NamedTuple):
    headings: tuple[str, ...] = ()
    """The outermost first."""
    labels: tuple[str, ...] = ()
    """The headings but the file's title, and then the short lines that group a list, such as "Imports:"."""
    topic: topics.Topic = ""
    condition: str = ""
    """The nearest line above, such as "When reviewing:", that says when its rules hold."""
    paths: tuple[str, ...] = ()
    is_narrowed: bool = False
    """Whether a line above limits the rules to something that no paths stand for."""


class Survey:
    """The surroundings of one file's blocks. Those that a block gives to its children are worked out once."""

    def __init__(self, is_folder: scopes.IsFolder) -> None:
        self._is_folder = is_folder
        self._under: dict[Block, Surroundings] = {}
        self._has_title = False

    def around(self, block: Block) -> Surroundings:
        if block.parent is None:
            return Surroundings()
        if block.parent not in self._under:
            self._under[block.parent] = self._inside(block.parent)
        return self._under[block.parent]

    def _inside(self, block: Block) -> Surroundings:
        outer = self.around(block)
        if block.kind == "heading":
            return self._inside_heading(block, outer)
        if block.kind == "header":
            return outer
        last_sentence = grammar.without_preamble(last_sentence_of(block.text))
        if paths := scopes.of_opening(last_sentence, self._is_folder):
            return outer._replace(paths=paths)
        line = last_sentence.rstrip(":")
        if is_label(block.text):
            outer = outer._replace(labels=(*outer.labels, line), topic=topics.topic_of(line) or outer.topic)
        if last_sentence.endswith(":") or is_label(block.text):
            return outer._replace(condition=_condition_in(line) or outer.condition)
        return outer

    def _inside_heading(self, heading: Block, outer: Surroundings) -> Surroundings:
        text = grammar.without_preamble(_NUMBERING.sub("", heading.text)).rstrip(":")
        paths = scopes.of_heading(text, self._is_folder) or self._notice_under(heading) or outer.paths
        inner = outer._replace(headings=(*outer.headings, heading.text), paths=paths)
        if paths == outer.paths and any(map(scopes.narrows, _opening_sentences(heading))):
            inner = inner._replace(is_narrowed=True)
        if heading.depth == 1 and not self._has_title:
            self._has_title = True
            return inner
        condition = "" if paths != outer.paths else _condition_in(text)
        topic = outer.topic if outer.topic == "manners" else topics.topic_of(text) or outer.topic
        return inner._replace(labels=(*outer.labels, text), topic=topic, condition=condition or outer.condition)

    def _notice_under(self, heading: Block) -> tuple[str, ...]:
        for sentence in _opening_sentences(heading):
            if paths := scopes.of_notice(sentence, self._is_folder):
                return paths
        return ()


def _opening_sentences(heading: Block) -> list[str]:
    opening = heading.children[0]
    return list(sentences_of(opening.text)) if opening.kind == "paragraph" else []


def is_label(text: str) -> bool:
    """Tell whether a line only names what comes under it."""
    words = text.split(maxsplit=_MOST_LABEL_WORDS)
    if not words or len(words) > _MOST_LABEL_WORDS or senses.is_bare(text) or text.endswith("."):
        return False
    if grammar.is_condition(text) and grammar.gives_an_order(text):
        return False
    is_order = len(words) > 2 and grammar.is_imperative(text) and not text.istitle()
    return not is_order and not grammar.is_explicit(text) and "`" not in text


def _condition_in(line: str) -> str:
    if not grammar.is_condition(line) or _NO_CONDITION.match(line) or _ADDRESS.match(line):
        return ""
    if grammar.gives_an_order(f"{line} it") or grammar.is_explicit(line):
        line = line.partition(", ")[0]
    return line if len(line) <= _LONGEST_CONDITION else ""
