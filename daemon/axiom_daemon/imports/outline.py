"""A Markdown, reStructuredText or AsciiDoc document as sections of numbered lines.

It reads lines, not a syntax tree: the three share one reader, broken markup still gives its text, and it is many times
faster than a Markdown parser.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from axiom_daemon.imports.batch import lowered
from axiom_daemon.records import frontmatter
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.tidying import PASTED_CODES

_FRONT = re.compile(r"(?s)\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_COMMENT = re.compile(r"(?s)<!--.*?-->")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_HASHES = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|(?=[A-Z])|(?<=##)(?=\w))(.*?)(?:[ \t]+#+)?")
_EQUALS = re.compile(r"(={1,6}) +(.+)")
_RULER = re.compile(r"([-=~#*^+\"'`.:_])\1{2,}")
_BULLET = re.compile(r"(\s*)(?:[-*+•]|#\.|\d{1,3}[.)])\s+(.*)")
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*(?:\([^()]*\)[^()]*)?\)|\[[^\[\]]*\])|`([^`<]*?)\s*<[^<>]*>`_+")
_EMPHASIS = re.compile(
    r"\*\*+|(?<!\w)__|__(?!\w)|(?<![\w*`])[*_](?=\w)|(?<=[\w.:])[*_](?![\w*`])|</?(?:b|strong|em|span|br)\b[^<>]*>"
)
_LONGEST_LINE = 4000


class Line(NamedTuple):
    number: int
    text: str
    is_code: bool = False


class Section(NamedTuple):
    heading: str
    level: int
    """0 for what comes before any heading."""
    number: int
    lines: list[Line]

    @property
    def name(self) -> str:
        """The heading in lower case, without numbers, marks or emoji."""
        return " ".join(re.findall(r"[^\W\d_]+", self.heading.lower()))

    @property
    def text(self) -> str:
        return re.sub(r"\n{3,}", "\n\n", "\n".join(line.text for line in self.lines)).strip("\n")

    @property
    def prose(self) -> list[Line]:
        return [line._replace(text=line.text[:_LONGEST_LINE]) for line in self.lines if line.text and not line.is_code]


class Item(NamedTuple):
    number: int
    text: str
    indent: int | None
    """None for a paragraph."""


def plain(text: str) -> str:
    """Without emphasis, and with each link's words in its place. Code keeps its backticks."""
    pieces = re.split(
        r"(`[^`<]*`(?!_))", _LINK.sub(lambda link: link[1] or link[2] or "", text[:_LONGEST_LINE]).replace("``", "`")
    )
    return " ".join("".join(each if odd % 2 else _EMPHASIS.sub("", each) for odd, each in enumerate(pieces)).split())


def split_front_matter(text: str, *, is_yaml: bool = True) -> tuple[dict[str, Any], str]:
    """The fields, by lower-case name, and the text with blank lines in their place. What is not YAML is split at colons."""
    if not (front := _FRONT.match(text)):
        return {}, text
    body = "\n" * front[0].count("\n") + text[front.end() :]
    try:
        if is_yaml:
            return lowered(frontmatter.parse(f"---\n{front[1]}---\n").fields), body
    except Unreadable:
        pass
    pairs = (line.partition(":") for line in front[1].split("\n"))
    return lowered({name: value.strip() for name, colon, value in pairs if colon}), body


def sections_of(text: str, suffix: str = ".md") -> list[Section]:
    is_rst = suffix == ".rst"
    text = PASTED_CODES.sub("", _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text))
    rows = [row.rstrip() for row in text.replace("\xa0", " ").split("\n")]
    sections, styles, fence, skipped = [Section("", 0, 1, [])], list[tuple[str, bool]](), "", -1
    for index, row in enumerate(rows):
        lines, after = sections[-1].lines, rows[index + 1] if index + 1 < len(rows) else ""
        opening = None if is_rst else _FENCE.match(row)
        if index == skipped:
            continue
        if fence or opening:
            fence = (
                ""
                if fence and row.strip().startswith(fence) and not row.strip(" `~")
                else fence or (opening[1] if opening else "")
            )
            lines.append(Line(index + 1, row, is_code=True))
        elif not is_rst and (marked := (_EQUALS if suffix == ".adoc" else _HASHES).fullmatch(row[:_LONGEST_LINE])):
            sections.append(Section(marked[2], len(marked[1]), index + 1, []))
        elif _is_underlined(row, after, lines, is_rst=is_rst):
            is_overlined = (
                bool(lines) and is_rst and lines[-1].text[:1] == after[0] and bool(_RULER.fullmatch(lines[-1].text))
            )
            del lines[len(lines) - is_overlined :]
            styles += [(after[0], is_overlined)] * ((after[0], is_overlined) not in styles)
            level = styles.index((after[0], is_overlined)) + 1 if is_rst else 1 + (after[0] == "-")
            sections.append(Section(row.strip(), level, index + 1, []))
            skipped = index + 1
        else:
            lines.append(Line(index + 1, row))
    return sections


def _is_underlined(row: str, after: str, before: list[Line], *, is_rst: bool) -> bool:
    if not (row and _RULER.fullmatch(after)) or _RULER.fullmatch(row):
        return False
    # In Markdown, people put a rule straight under a list or a field.
    return is_rst or (
        after[0] in "=-" and not _BULLET.match(row) and not (before and before[-1].text) and row[0] not in "|*>"
    )


def within(sections: list[Section], index: int) -> list[Section]:
    """The subsections of one."""
    later = sections[index + 1 :]
    return later[: next((count for count, each in enumerate(later) if each.level <= sections[index].level), len(later))]


def items_of(section: Section) -> Iterator[Item]:
    """Its paragraphs and list items, each on one line."""
    item, last = None, 0
    for line in section.prose:
        bullet = _BULLET.fullmatch(line.text)
        if (
            item
            and not bullet
            and line.number == last + 1
            and not line.text.startswith("|")
            and len(item.text) < _LONGEST_LINE
        ):
            item = item._replace(text=f"{item.text} {line.text.strip()}")
        else:
            yield from [item] if item else []
            item = (
                Item(line.number, bullet[2], len(bullet[1].expandtabs(4)))
                if bullet
                else Item(line.number, line.text.strip(), None)
            )
        last = line.number
    yield from [item] if item else []


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.)\s+(?=[A-Z`\"“])", text)


def as_markdown(sections: list[Section], top: int = 2) -> str:
    """With the highest of their headings at the level `top`. A heading with nothing under it is left out."""
    filled = [
        each
        for index, each in enumerate(sections)
        if any(e.text.strip() for e in (each, *within(sections, index)[:50]))
    ]
    shift = top - min((each.level for each in filled if each.heading), default=top)
    parts = (
        part
        for each in filled
        for part in (f"{'#' * min(each.level + shift, 6)} {each.heading}" * bool(each.heading), each.text)
    )
    return "\n\n".join(filter(None, parts))
