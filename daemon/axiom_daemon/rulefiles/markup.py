"""Getting at the words of a marked-up document: its front matter, its plain text and its sentences."""

import contextlib
import re
from typing import Any

from axiom_client.nested import lower_keys
from axiom_daemon.records import frontmatter
from axiom_daemon.records.reading import Unreadable

# Patterns see no more of a line than this, which bounds the time that they take.
MAX_LINE_CHARACTERS = 4000

_FRONT_MATTER = re.compile(r"(?s)\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*(?:\([^()]*\)[^()]*)?\)|\[[^\[\]]*\])|`([^`<]*?)\s*<[^<>]*>`_+")
_CODE_SPAN = re.compile(r"(`[^`<]*`(?!_))")
_EMPHASIS = re.compile(
    r"\*\*+|(?<!\w)__|__(?!\w)|(?<![\w*`])[*_](?=\w)|(?<=[\w.:])[*_](?![\w*`])|</?(?:b|strong|em|span|br)\b[^<>]*>"
)
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.)\s+(?=[A-Z`\"“])")


def plain_text(text: str) -> str:
    """Remove emphasis, and replace each link with its words. Code keeps its backticks."""
    text = _LINK.sub(_link_words, text[:MAX_LINE_CHARACTERS])
    text = text.replace("``", "`")
    pieces = []
    for index, piece in enumerate(_CODE_SPAN.split(text)):
        is_code = index % 2 == 1
        pieces.append(piece if is_code else _EMPHASIS.sub("", piece))
    return " ".join("".join(pieces).split())


def _link_words(link: re.Match[str]) -> str:
    markdown_words, rst_words = link.groups()
    return markdown_words or rst_words or ""


def sentences(text: str) -> list[str]:
    """Split text into sentences. There is always at least one, though it may be empty."""
    return _BETWEEN_SENTENCES.split(text)


def without_spans(text: str, opening: str, closing: str) -> str:
    """Remove each span from `opening` to `closing`, but for its line ends. An opening just after a backtick is code."""
    pieces = []
    position = 0
    start = text.find(opening)
    while start >= 0:
        if text[start - 1 : start] == "`":
            start = text.find(opening, start + 1)
            continue
        end = text.find(closing, start + len(opening))
        if end < 0:
            break
        pieces += [text[position:start], "\n" * text.count("\n", start, end)]
        position = end + len(closing)
        start = text.find(opening, position)
    return "".join(pieces) + text[position:]


def blank_lines_for(match: re.Match[str]) -> str:
    """Return as many line ends as a match has, so that removing the match leaves the lines after it numbered as before."""
    return "\n" * match[0].count("\n")


def split_front_matter(text: str, *, is_yaml: bool = True) -> tuple[dict[str, Any], str]:
    """Return the front matter's fields by lower-case name, and the text with blank lines in their place.

    Front matter that is not YAML is split at the first colon of each line.
    """
    front_matter = _FRONT_MATTER.match(text)
    if not front_matter:
        return {}, text
    body = blank_lines_for(front_matter) + text[front_matter.end() :]
    if is_yaml:
        with contextlib.suppress(Unreadable):
            parsed = frontmatter.parse(f"---\n{front_matter[1]}---\n")
            return lower_keys(parsed.fields), body
    fields = {}
    for line in front_matter[1].split("\n"):
        name, colon, value = line.partition(":")
        if colon:
            fields[name] = value.strip()
    return lower_keys(fields), body
