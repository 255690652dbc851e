"""A rule file as the sentences that a decision can be linked to, however the file is laid out."""

import re
from typing import NamedTuple

from axiom_daemon.rulefiles.markup import plain_text, sentences, split_front_matter
from axiom_daemon.rulefiles.outline import items_of, sections_of

_WORD = re.compile(r"[\w@*/.+#-]*\w[*/+#]*")


class Passage(NamedTuple):
    """A sentence of a paragraph or a list item, a row of a table, or a comment in a block of code."""

    line: int
    text: str
    """Without emphasis, links or a list's mark."""
    lead_in: str = ""
    """The heading or the line above it that sets its sense, such as "Never:", if one does."""


def passages_in(text: str) -> list[Passage]:
    """List all of a file's passages in order, whether or not they state a rule."""
    _, body = split_front_matter(text)
    found = []
    for section in sections_of(body):
        for item in items_of(section):
            found += [Passage(item.number, sentence) for sentence in sentences(plain_text(item.text)) if sentence]
    return found


def words_of(text: str) -> tuple[str, ...]:
    """Return the words that a passage is compared by, so that its case, spacing and punctuation do not matter."""
    return tuple(_WORD.findall(text.casefold().replace("’", "").replace("'", "")))
