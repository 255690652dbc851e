"""Adding and removing members in someone else's JSON, leaving every other byte as it was.

Several hosts allow comments and trailing commas. Those are blanked out, so that the rest is plain JSON at the same offsets.
Below, `text` is the document as it is written and `plain` is that blanked copy. A container is an object or an array.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
# In both of these, group 1 matches what must be passed over and kept.
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*(?s:.*?)\*/|\A\ufeff")
_TRAILING_COMMA = re.compile(rf"({_STRING}|[,\[{{]\s*,)|,(?=\s*[\]}}])")
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()

# One step of a path into a document: an object's key, or an array's index.
Step = str | int


class _Member(NamedTuple):
    """A member of a container, with its offsets. `start` is that of its key, if it has a key."""

    step: Step
    start: int
    value_start: int
    end: int


class _Container(NamedTuple):
    """A container's members, and the offsets of its two brackets."""

    opening: int
    members: list[_Member]
    closing: int

    def index_of(self, step: Step) -> int:
        """Of two equal keys the last counts, as it does for the host."""
        return max(index for index, member in enumerate(self.members) if member.step == step)


def parse(text: str) -> Any:
    """Parse JSON that may have comments and trailing commas. Raises json.JSONDecodeError."""
    return json.loads(_plain(text))


def source(text: str, path: Sequence[Step]) -> str:
    """Return the value at `path` as it is written."""
    start, end = _span(text, path)
    return text[start:end]


def rewrite(text: str, path: Sequence[Step], written: str) -> str:
    """Replace the value at `path` with the JSON text `written`."""
    start, end = _span(text, path)
    return text[:start] + written + text[end:]


def append(text: str, path: Sequence[Step], key: str | None, value: Any) -> str:
    """Add a last member to the object (with `key`) or array at `path`, in the file's own layout and after any comment."""
    plain = _plain(text)
    container = _read_container(plain, _locate(plain, path))
    insert_at = _before_space(text, container.closing)
    newline = "\r\n" if "\r\n" in text else "\n"
    indent_unit = _indent_unit(plain)
    label = "" if key is None else f"{json.dumps(key)}: "
    indented_member = "\n" + label + json.dumps(value, indent=indent_unit)

    if not container.members:
        outer_indent = _indent_at(text, container.opening)
        addition = indented_member.replace("\n", newline + outer_indent + indent_unit)
        return text[:insert_at] + addition + newline + outer_indent + text[container.closing :]

    first = container.members[0]
    last = container.members[-1]
    is_inline = "\n" not in text[container.opening : first.start]
    if is_inline and not _is_in_line_comment(text, insert_at):
        addition = f" {label}{json.dumps(value)}"
    else:
        addition = indented_member.replace("\n", newline + _indent_at(text, last.start))
    if _comma_after(text, last) is not None:
        return text[:insert_at] + addition + "," + text[insert_at:]
    comments = text[last.end : insert_at]
    return text[: last.end] + "," + comments + addition + text[insert_at:]


def remove(text: str, path: Sequence[Step]) -> str:
    """Take out the member at `path`, with the comma and space that `append` would have given it. Comments stay."""
    plain = _plain(text)
    container = _read_container(plain, _locate(plain, path[:-1]))
    index = container.index_of(path[-1])
    member = container.members[index]

    own_comma = _comma_after(text, member)
    after = text[member.end :]
    if own_comma is not None:
        after = text[member.end : own_comma] + text[own_comma + 1 :]
    ended_its_line = after.startswith(("\r", "\n"))

    cut_from = _before_space(text, member.start)
    if _is_in_line_comment(text, cut_from) and not ended_its_line:
        cut_from = member.start  # The line break stays, or what follows would join the comment.
    before = text[:cut_from]

    if own_comma is None and index > 0:
        previous_comma = _comma_after(text, container.members[index - 1])
        assert previous_comma is not None
        return before[:previous_comma] + before[previous_comma + 1 :] + after
    follows_bracket = cut_from == container.opening + 1
    leaves_nothing = after.lstrip() == text[container.closing :]
    if follows_bracket and (leaves_nothing or not ended_its_line):
        after = after.lstrip()
    return before + after


def _plain(text: str) -> str:
    uncommented = _blank_out(_COMMENT, text)
    return _blank_out(_TRAILING_COMMA, uncommented)


def _blank_out(pattern: re.Pattern[str], text: str) -> str:
    """Turn each match into spaces, keeping its line breaks. A match of group 1 stays as it is."""
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _before_space(text: str, position: int) -> int:
    return len(text[:position].rstrip())


def _read_container(plain: str, opening: int) -> _Container:
    is_object = plain[opening] == "{"
    members: list[_Member] = []
    position = _after_space(plain, opening + 1)
    while plain[position] not in "]}":
        if is_object:
            step, key_end = _DECODER.raw_decode(plain, position)
            colon = _after_space(plain, key_end)
            value_start = _after_space(plain, colon + 1)
        else:
            step = len(members)
            value_start = position
        _, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(step, position, value_start, end))
        position = _after_space(plain, end)
        if plain[position] == ",":
            position = _after_space(plain, position + 1)
    return _Container(opening, members, closing=position)


def _locate(plain: str, path: Sequence[Step]) -> int:
    """Return the offset at which the value at `path` starts."""
    position = _after_space(plain, 0)
    for step in path:
        container = _read_container(plain, position)
        member = container.members[container.index_of(step)]
        position = member.value_start
    return position


def _span(text: str, path: Sequence[Step]) -> tuple[int, int]:
    plain = _plain(text)
    start = _locate(plain, path)
    _, end = _DECODER.raw_decode(plain, start)
    return start, end


def _indent_unit(plain: str) -> str:
    """Return the indentation of the document's first indented line, or else two spaces."""
    if indented := re.search(r"\n([ \t]+)\S", plain):
        return indented[1]
    return "  "


def _indent_at(text: str, position: int) -> str:
    line_start = text.rfind("\n", 0, position) + 1
    line = text[line_start:position]
    return line.removesuffix(line.lstrip(" \t"))


def _comma_after(text: str, member: _Member) -> int | None:
    uncommented = _blank_out(_COMMENT, text)
    position = _after_space(uncommented, member.end)
    return position if uncommented[position] == "," else None


def _is_in_line_comment(text: str, position: int) -> bool:
    """Whether what is inserted at `position` would become part of a comment."""
    with_insertion = text[:position] + "x"
    return not _blank_out(_COMMENT, with_insertion).endswith("x")
