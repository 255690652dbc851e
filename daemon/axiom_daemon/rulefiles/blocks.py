"""A rule file as headings, paragraphs, list items, table rows and code, each with the block that it stands under."""

import re
from dataclasses import dataclass, field
from typing import Literal

from axiom_daemon.records.reading import with_unix_line_ends
from axiom_daemon.rulefiles import senses
from axiom_daemon.rulefiles.markup import split_front_matter, without_spans
from axiom_daemon.rulefiles.outline import Line, sections_of
from axiom_daemon.rulefiles.prose import plain, split_outside_code
from axiom_daemon.rulefiles.verbs import CLEAR_VERBS, NOUN_LIKE_VERBS

Kind = Literal["heading", "paragraph", "item", "header", "row", "code"]

_QUOTE_MARKS = re.compile(r"(?m)(?:^ {0,8}|(?<=^- )|(?<=^  - ))(?:> ?){1,8}(?:\[![A-Z]+\])?")
_BULLET = re.compile(
    r"(?:[-*+–—]\s+|[•◦▪‣·]\s*|-(?=[A-Z])|(?P<number>\(?\d{1,3}[.)])(?:\s+|(?=[A-Z])))(?:\[[ xX]\]\s*)?"
)
_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})\s*([\w+#-]*)")
_NO_WORDS = re.compile(r"[-=*_|:\s]+|</?[\w -]+>|\[[^\[\]]+\]: \S+")
_TABLE_RULER = re.compile(r"[-|: ]+")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_BOLD_LABEL = re.compile(r"\*\*[A-Z][^*]{1,60}(?::\*\*|\*\*:)")
_ENDS_A_PHRASE = re.compile(r"[\w`)\"]")
_OPENERS = CLEAR_VERBS | {"always", "never", "don't", "no", "only"}
# A line that ends in one of these goes on in the next.
_CONNECTIVES = frozenset(
    "a an the and or but to of in on for with by from as is are must should you we agents use click select".split()
)
# Deeper lists are read as if they were flat, so that walking up from an item takes a bounded time.
_DEEPEST_LIST = 8


@dataclass(eq=False)
class Block:
    kind: Kind
    lines: list[Line]
    """As written, without a list's mark or a code block's fences."""
    parent: "Block | None" = None
    """The item, the introducing line, the table's header or the heading that it stands under."""
    depth: int = 0
    """A heading's level, or how far anything else is indented."""
    is_step: bool = False
    language: str = ""
    text: str = ""
    """Plain, on one line. A row's cells have ` | ` between them."""
    children: "list[Block]" = field(default_factory=list)

    @property
    def number(self) -> int:
        return self.lines[0].number

    @property
    def ancestors(self) -> "list[Block]":
        """The blocks that it stands under, the nearest first."""
        found = []
        block = self.parent
        while block:
            found.append(block)
            block = block.parent
        return found

    @property
    def cells(self) -> list[str]:
        cells = split_outside_code(_CELL_BORDER, self.lines[0].text.strip().strip("|"))
        return [plain(cell) for cell in cells]


def tidy(text: str) -> str:
    """Undo what an editor adds to a file, and blank Axiom's own block. Each line keeps its number."""
    text = with_unix_line_ends(text.lstrip("\ufeff"))
    return without_spans(text, "<!-- axiom:begin -->", "<!-- axiom:end -->")


def blocks_in(text: str) -> list[Block]:
    """List a file's blocks in order, without its front matter or comments."""
    _, body = split_front_matter(tidy(text), is_yaml=False)
    blocks: list[Block] = []
    headings: list[Block] = []
    for section in sections_of(_QUOTE_MARKS.sub("", body)):
        if section.level:
            headings = [heading for heading in headings if heading.depth < section.level]
            heading = Block("heading", [Line(section.number, section.heading)], depth=section.level)
            heading.text = plain(section.heading)
            _attach(heading, headings[-1] if headings else None)
            headings.append(heading)
            blocks.append(heading)
        in_section = _split(section.lines)
        _nest(in_section, headings[-1] if headings else None)
        blocks += in_section
    return blocks


def _split(lines: list[Line]) -> list[Block]:
    blocks: list[Block] = []
    current: Block | None = None
    fence = ""
    for line in lines:
        written = line.text.strip()
        indent = len(line.text.expandtabs(4)) - len(line.text.expandtabs(4).lstrip())
        if line.is_code and fence:
            if written.startswith(fence) and not written.strip("`~"):
                fence = ""
            else:
                blocks[-1].lines.append(line)
        elif line.is_code and (opening := _FENCE.match(written)):
            fence = written[: len(written) - len(written.lstrip(written[0]))]
            blocks.append(Block("code", [Line(line.number, "")], depth=indent, language=opening[1].lower()))
            current = None
        elif not written or _NO_WORDS.fullmatch(written):
            if current and "|" in written and _TABLE_RULER.fullmatch(written):
                blocks.append(_take_header(current, blocks))
            current = None
        elif _is_row(written, line.number, blocks):
            current = Block("row", [Line(line.number, written)], depth=indent)
            blocks.append(current)
        elif (bullet := _BULLET.match(written)) and not _is_wrapped_dash(written, indent, current):
            first_line = Line(line.number, written[bullet.end() :])
            current = Block("item", [first_line], depth=indent, is_step=bool(bullet["number"]))
            blocks.append(current)
        elif current and current.kind != "row" and not _starts_afresh(written, current.lines[-1].text):
            current.lines.append(Line(line.number, written))
        else:
            current = Block("paragraph", [Line(line.number, written)], depth=indent)
            blocks.append(current)
    for block in blocks:
        block.text = _text_of(block)
    return blocks


def _take_header(block: Block, blocks: list[Block]) -> Block:
    """Take the last line of the last block, which turns out to head a table."""
    header = Block("header", [block.lines.pop()], depth=block.depth)
    if not block.lines:
        blocks.pop()
    return header


def _is_row(written: str, number: int, blocks: list[Block]) -> bool:
    if written.startswith("|"):
        return True
    if "|" not in written or not blocks:
        return False
    last = blocks[-1]
    return (last.kind, number - last.number) in (("header", 2), ("row", 1))


def _is_wrapped_dash(line: str, indent: int, current: Block | None) -> bool:
    """Tell a dash that a sentence was wrapped at from one that a word processor has made of a bullet."""
    if current is None or not line.startswith(("–", "—")) or current.lines[-1].text.rstrip("*").endswith(":"):
        return False
    return current.kind != "item" or indent > current.depth


def _starts_afresh(line: str, previous: str) -> bool:
    """Tell a line that is a rule of its own, as in a file with one to a line, from the rest of a wrapped sentence."""
    if line[0] in senses.MARKS:
        return True
    previous_word = previous.rpartition(" ")[2].strip("*_")
    if previous_word.lower() in _CONNECTIVES or previous_word.endswith((",", ";", "-", "—", "–", ".", "!")):
        return line.rstrip("*_").endswith(":") and senses.is_bare(plain(line))
    if previous_word.endswith(":"):
        return line[0].isupper() and senses.is_bare(plain(previous))
    if _BOLD_LABEL.match(line):
        return True
    first_word, _, rest = line.partition(" ")
    first_word = first_word.strip("*_:").replace("’", "'")
    if not first_word[:1].isupper() or not _ENDS_A_PHRASE.search(previous_word[-1:]):
        return False
    is_verb = first_word.lower() in NOUN_LIKE_VERBS and rest.startswith(("the ", "a ", "all ", "every ", "your "))
    return is_verb or first_word.lower() in _OPENERS


def _text_of(block: Block) -> str:
    if block.kind == "code":
        return ""
    if block.kind in ("header", "row"):
        return " | ".join(block.cells)
    return plain(" ".join(line.text for line in block.lines))


def _nest(blocks: list[Block], heading: Block | None) -> None:
    """Give each of a section's blocks its parent."""
    open_items: list[Block] = []
    introduction: Block | None = None
    header: Block | None = None
    previous: Block | None = None
    for block in blocks:
        while open_items and not _is_inside(block, open_items[-1]):
            open_items.pop()
        if block.kind == "row" and header:
            _attach(block, header)
            continue
        header = block if block.kind == "header" else None
        if header and previous is not introduction:
            introduction = None
        if open_items:
            _attach(block, open_items[-1])
        elif block.kind != "paragraph" or _goes_on_from(block, previous, introduction):
            _attach(block, introduction or heading)
        else:
            _attach(block, heading)
            introduction = block
        can_hold_others = block.kind == "item" or (bool(open_items) and block.text.endswith(":"))
        if can_hold_others and len(open_items) < _DEEPEST_LIST:
            open_items.append(block)
        previous = block


def _is_inside(block: Block, item: Block) -> bool:
    if item.kind == "paragraph":
        return block.kind != "paragraph" and block.depth >= item.depth
    # One space more is a slip of the hand.
    if block.depth > item.depth + 1:
        return True
    if block.depth < item.depth or not item.text.endswith(":"):
        return False
    if block.kind == "item" and not block.text.endswith(":"):
        return senses.is_bare(item.text) or (item.is_step and not block.is_step)
    return block.kind == "code"


def _goes_on_from(paragraph: Block, previous: Block | None, introduction: Block | None) -> bool:
    """Tell whether a paragraph is an entry, with no bullet, of a list under a line such as "Never:"."""
    if introduction is None or previous is None or paragraph.text.endswith(":"):
        return False
    if previous is introduction:
        return senses.is_bare(introduction.text)
    is_adjacent = previous.lines[-1].number + 1 == paragraph.number
    return is_adjacent and previous.kind == "paragraph" and previous.parent is introduction


def _attach(block: Block, parent: Block | None) -> None:
    block.parent = parent
    if parent:
        parent.children.append(block)
