"""What an agent needs besides a rule's words to write its check: where it stands, and its examples."""

import textwrap
from collections.abc import Iterator

from axiom_daemon.imports.rules.statement import Statement
from axiom_daemon.rulefiles import senses
from axiom_daemon.rulefiles.blocks import Block

_MAX_BYTES = 500
_MAX_HEADING_BYTES = 150
_MOST_EXAMPLES = 4
_CAPTIONS = ("good", "bad", "wrong", "correct", "incorrect", "right", "example", "instead", "avoid:", "prefer:", "do:")


class Examples:
    """The blocks of code that belong to each of one file's statements."""

    def __init__(self) -> None:
        self._positions: dict[Block, int] = {}

    def of(self, statement: Statement) -> list[Block]:
        """List the code that a statement is in, that stands under it, or that comes next under "Good:" or "Bad:"."""
        block = statement.block
        if block.kind == "code":
            return [block]
        found = [child for child in block.children[:_MOST_EXAMPLES] if child.kind == "code"]
        for later in self._after(block):
            if later.kind == "code":
                found.append(later)
            elif _is_caption(later):
                found += [child for child in later.children[:_MOST_EXAMPLES] if child.kind == "code"]
            else:
                break
        return found

    def _after(self, block: Block) -> list[Block]:
        if block.parent is None:
            return []
        siblings = block.parent.children
        if block not in self._positions:
            self._positions.update((sibling, index) for index, sibling in enumerate(siblings))
        start = self._positions[block] + 1
        return siblings[start : start + _MOST_EXAMPLES]


def headings_of(statement: Statement) -> str:
    """Write the nearest headings over a statement, on one line."""
    return _cut(" > ".join(statement.surroundings.headings[-3:]), _MAX_HEADING_BYTES)


def text_of(examples: list[Block]) -> str:
    """Write a statement's examples, cut to a few hundred bytes."""
    lines = [line for example in examples for line in _lines_of(example)]
    return _cut("\n".join(lines).strip(), _MAX_BYTES)


def _is_caption(block: Block) -> bool:
    is_short = block.kind in ("paragraph", "item") and len(block.text) < 40
    return is_short and (block.text[:1] in senses.MARKS or block.text.lower().startswith(_CAPTIONS))


def _lines_of(code: Block) -> Iterator[str]:
    if code.parent and _is_caption(code.parent):
        yield code.parent.text
    # Each gets a share, so that a long good example does not crowd out the bad one.
    text = textwrap.dedent("\n".join(line.text[:200] for line in code.lines[:40] if line.text.strip()))
    for part in _by_verdict(text.split("\n")):
        yield _cut("\n".join(part), _MAX_BYTES // 2)


def _by_verdict(lines: list[str]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for line in lines:
        comment = line.lstrip("#/-* ").lower()
        if parts[-1] and comment != line.lower() and (comment.startswith(_CAPTIONS) or comment[:1] in senses.MARKS):
            parts.append([])
        parts[-1].append(line)
    return parts


def _cut(text: str, max_bytes: int) -> str:
    encoded = text[: max_bytes + 1].encode(errors="replace")
    if len(encoded) <= max_bytes:
        return text
    return encoded[: max_bytes - len("…".encode())].decode(errors="ignore") + "…"
