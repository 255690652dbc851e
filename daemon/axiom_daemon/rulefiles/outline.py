"""A Markdown, reStructuredText or AsciiDoc document as sections of numbered lines.

This reads lines, not a syntax tree: the three formats share one reader, broken markup still gives its text, and it is
many times faster than a Markdown parser.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from axiom_daemon.records.tidying import PASTED_CODES
from axiom_daemon.rulefiles.markup import MAX_LINE_CHARACTERS, without_spans

_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_MARKDOWN_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|(?=[A-Z])|(?<=##)(?=\w))(.*?)(?:(?<![ \t])[ \t]+#+)?")
_ASCIIDOC_HEADING = re.compile(r"(={1,6}) +(.+)")
_RULER = re.compile(r"([-=~#*^+\"'`.:_])\1{2,}")
_BULLET = re.compile(r"(\s*)(?:[-*+•]|#\.|\d{1,3}[.)])\s+(.*)")
_DEEPEST_LEVEL = 6


class Line(NamedTuple):
    number: int
    text: str
    is_code: bool = False


class Section(NamedTuple):
    """A heading, and the lines up to the next heading of any level."""

    heading: str
    level: int
    """0 for what comes before any heading."""
    number: int
    """The heading's line number."""
    lines: list[Line]

    @property
    def name(self) -> str:
        """The heading in lower case, without numbers, marks or emoji."""
        return " ".join(re.findall(r"[^\W\d_]+", self.heading.lower()))

    @property
    def text(self) -> str:
        """The lines as one text, with at most one blank line in a row."""
        joined = "\n".join(line.text for line in self.lines)
        return re.sub(r"\n{3,}", "\n\n", joined).strip("\n")

    @property
    def prose(self) -> list[Line]:
        """The lines that are neither blank nor code."""
        written = [line for line in self.lines if line.text and not line.is_code]
        return [Line(line.number, line.text[:MAX_LINE_CHARACTERS]) for line in written]


class Item(NamedTuple):
    """A paragraph or a list item, joined into one line."""

    number: int
    """The number of the first line."""
    text: str
    indent: int | None
    """None for a paragraph."""

    @property
    def is_bullet(self) -> bool:
        return self.indent is not None


class _RstHeadingStyle(NamedTuple):
    character: str
    is_overlined: bool


def sections_of(text: str, suffix: str = ".md") -> list[Section]:
    """Split a document at its headings. The first section holds whatever comes before any heading."""
    is_rst = suffix == ".rst"
    sections = [Section("", 0, 1, [])]
    rst_styles: list[_RstHeadingStyle] = []
    open_fence = ""
    underline_number = None
    for number, (row, next_row) in enumerate(pairwise([*_rows(text), ""]), start=1):
        if number == underline_number:
            continue
        lines = sections[-1].lines
        if open_fence:
            lines.append(Line(number, row, is_code=True))
            if _closes_fence(row, open_fence):
                open_fence = ""
        elif fence := _opening_fence(row, suffix):
            lines.append(Line(number, row, is_code=True))
            open_fence = fence
        elif heading := _match_marked_heading(row, suffix):
            marks, words = heading.groups()
            sections.append(Section(words, len(marks), number, []))
        elif is_rst and _is_underlined(row, next_row):
            style = _RstHeadingStyle(next_row[0], _ends_with_ruler(lines, next_row[0]))
            if style.is_overlined:
                lines.pop()
            if style not in rst_styles:  # Each new style is one level deeper.
                rst_styles.append(style)
            sections.append(Section(row.strip(), rst_styles.index(style) + 1, number, []))
            underline_number = number + 1
        elif _is_underlined_in_markdown(row, next_row, lines):
            level = 1 if next_row[0] == "=" else 2
            sections.append(Section(row.strip(), level, number, []))
            underline_number = number + 1
        else:
            lines.append(Line(number, row))
    return sections


def _rows(text: str) -> list[str]:
    text = without_spans(text, "<!--", "-->")
    text = PASTED_CODES.sub("", text)
    text = text.replace("\xa0", " ")
    return [row.rstrip() for row in text.split("\n")]


def _opening_fence(row: str, suffix: str) -> str:
    if suffix == ".rst":
        return ""
    fence = _FENCE.match(row)
    return fence[1] if fence else ""


def _closes_fence(row: str, fence: str) -> bool:
    return row.strip().startswith(fence) and not row.strip(" `~")


def _match_marked_heading(row: str, suffix: str) -> re.Match[str] | None:
    if suffix == ".rst":
        return None
    pattern = _ASCIIDOC_HEADING if suffix == ".adoc" else _MARKDOWN_HEADING
    return pattern.fullmatch(row[:MAX_LINE_CHARACTERS])


def _is_underlined(row: str, next_row: str) -> bool:
    return bool(row and _RULER.fullmatch(next_row) and not _RULER.fullmatch(row))


def _is_underlined_in_markdown(row: str, next_row: str, earlier_lines: list[Line]) -> bool:
    if not _is_underlined(row, next_row) or next_row[0] not in "=-":
        return False
    # People also put a horizontal rule straight under a list or a field.
    if _BULLET.match(row) or row[0] in "|*>":
        return False
    return not earlier_lines or not earlier_lines[-1].text


def _ends_with_ruler(lines: list[Line], character: str) -> bool:
    if not lines:
        return False
    last = lines[-1].text
    return last.startswith(character) and _RULER.fullmatch(last) is not None


def subsections(sections: list[Section], index: int) -> list[Section]:
    """List the sections, at any depth, that lie under `sections[index]`."""
    end = index + 1
    while end < len(sections) and sections[end].level > sections[index].level:
        end += 1
    return sections[index + 1 : end]


def with_subsections(sections: list[Section], index: int) -> list[Section]:
    """List `sections[index]` and then the sections under it."""
    return [sections[index], *subsections(sections, index)]


def without_title(sections: list[Section]) -> list[Section]:
    """Blank the headings of level 1, and keep the text under them."""
    return [section._replace(heading="") if section.level == 1 else section for section in sections]


def items_of(section: Section) -> list[Item]:
    """List a section's paragraphs and list items. Each row of a table is an item too."""
    items: list[Item] = []
    previous_number = 0
    for line in section.prose:
        follows_directly = line.number == previous_number + 1
        previous_number = line.number
        if bullet := _BULLET.fullmatch(line.text):
            indent, text = bullet.groups()
            items.append(Item(line.number, text, len(indent.expandtabs(4))))
        elif items and follows_directly and _can_continue(items[-1], line):
            items[-1] = items[-1]._replace(text=f"{items[-1].text} {line.text.strip()}")
        else:
            items.append(Item(line.number, line.text.strip(), None))
    return items


def _can_continue(item: Item, line: Line) -> bool:
    return not line.text.startswith("|") and len(item.text) < MAX_LINE_CHARACTERS


def as_markdown(sections: list[Section], top_level: int = 2) -> str:
    """Write sections as Markdown, with the highest heading at `top_level`. A heading with nothing under it is left out."""
    filled = [section for index, section in enumerate(sections) if _has_text_under(sections, index)]
    highest_level = min((section.level for section in filled if section.heading), default=top_level)
    blocks = []
    for section in filled:
        if section.heading:
            level = min(section.level - highest_level + top_level, _DEEPEST_LEVEL)
            blocks.append(f"{'#' * level} {section.heading}")
        if text := section.text:
            blocks.append(text)
    return "\n\n".join(blocks)


def _has_text_under(sections: list[Section], index: int) -> bool:
    if sections[index].text.strip():
        return True
    return any(section.text.strip() for section in subsections(sections, index)[:50])
