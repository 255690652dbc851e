"""A rule that a file states, and the words from above it that its title needs."""

import re
from dataclasses import dataclass, field

from axiom_daemon.imports.rules import grammar, scopes, titles
from axiom_daemon.imports.rules.surroundings import Surroundings
from axiom_daemon.rulefiles import senses
from axiom_daemon.rulefiles.blocks import Block
from axiom_daemon.rulefiles.passages import Passage
from axiom_daemon.rulefiles.prose import last_sentence_of, mask_code

# A line with one of these may turn round the list under it, in a way that is not known as a lead-in.
_MAY_FORBID = re.compile(
    r"(?i)\b(?:not?|never|\w+n't|restrict\w+|prohibit\w+|forbid\w*|violat\w+|danger\w*|breaks?|reject\w*)\b"
)
_MOST_WORDS_WITHOUT_TOPIC = 4
_LONGEST_WARNING = 200


@dataclass
class Statement:
    passage: Passage
    block: Block
    surroundings: Surroundings
    title: str
    is_flat: bool
    """Whether it is stated as a ban or a must."""
    explanation: list[str] = field(default_factory=list)
    has_exception: bool = False


def finished(statement: Statement, is_folder: scopes.IsFolder) -> Statement:
    """Give a title the condition or the topic that it needs to stand alone, and a statement its own scope."""
    surroundings = statement.surroundings
    title = statement.title.rstrip(".!:, ")
    if paths := scopes.of_opening(title, is_folder):
        statement.surroundings = surroundings._replace(paths=paths)
    if warning := _warning_above(statement):
        title = f"{warning}: {title}"
    elif surroundings.condition and surroundings.condition.lower() not in title.lower():
        title = f"{surroundings.condition}, {titles.lower_first(title)}"
    elif topic := _topic_needed(statement, title):
        title = f"{topic}: {title}"
    statement.title = titles.upper_first(title)
    return statement


def _warning_above(statement: Statement) -> str:
    """Return the line above a bare order if that line may make a ban of it, so that the title can keep both."""
    parent = statement.block.parent
    if parent is None or statement.block.kind != "item" or statement.passage.lead_in:
        return ""
    if grammar.is_explicit(statement.title) or not statement.block.text.startswith(statement.passage.text):
        return ""
    line = last_sentence_of(parent.text[-_LONGEST_WARNING:])
    introduces = parent.kind == "heading" or line.endswith(":")
    if not introduces or grammar.is_condition(line) or not _MAY_FORBID.search(mask_code(line)):
        return ""
    return line.rstrip(":")


def _topic_needed(statement: Statement, title: str) -> str:
    """Return the nearest label above a statement, if the statement is too short or too bare to be read without one."""
    if statement.passage.lead_in or grammar.is_explicit(title) or grammar.split_label(title)[0]:
        return ""
    is_short = len(title.split()) <= _MOST_WORDS_WITHOUT_TOPIC and "`" not in title
    parent = statement.block.parent
    is_step = statement.block.is_step and statement.surroundings.topic != "rules" and not grammar.is_condition(title)
    is_under_label = parent is not None and (parent.kind == "heading" or not grammar.gives_an_order(parent.text))
    needs_topic = is_short or (is_step and is_under_label) or not grammar.gives_an_order(title)
    if not needs_topic or not statement.surroundings.labels:
        return ""
    label = statement.surroundings.labels[-1]
    is_topic = not grammar.is_explicit(label) and not senses.sense_of(label) and len(label) < 60
    return label if is_topic else ""
