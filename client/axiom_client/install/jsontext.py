"""Adding and removing entries in someone else's JSON, leaving every other byte as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_GAP = re.compile(r"\s*")
_DECODER = json.JSONDecoder()
Step = str | int


class _Entry(NamedTuple):
    step: Step
    start: int
    value_start: int
    end: int


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _entries(text: str, opening: int) -> tuple[list[_Entry], int]:
    """The members of the object or array that opens at `opening`, and where it closes."""
    entries: list[_Entry] = []
    position = _skip(text, opening + 1)
    while text[position] not in "]}":
        start = position
        step: Step = len(entries)
        if text[opening] == "{":
            step, position = _DECODER.raw_decode(text, position)
            position = _skip(text, _skip(text, position) + 1)
        end = _DECODER.raw_decode(text, position)[1]
        entries.append(_Entry(step, start, position, end))
        position = _skip(text, end)
        position = _skip(text, position + 1) if text[position] == "," else position
    return entries, position


def _locate(text: str, path: Sequence[Step]) -> int:
    position = _skip(text, int(text.startswith("\ufeff")))
    for step in path:
        # Of two equal keys the last counts, as it does for the host.
        position = next(entry for entry in reversed(_entries(text, position)[0]) if entry.step == step).value_start
    return position


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def parse(text: str) -> Any:
    return json.loads(text.removeprefix("\ufeff"))


def source(text: str, path: Sequence[Step]) -> str:
    """The value at `path` as it is written."""
    start = _locate(text, path)
    return text[start : _DECODER.raw_decode(text, start)[1]]


def rewrite(text: str, path: Sequence[Step], written: str) -> str:
    start = _locate(text, path)
    return text[:start] + written + text[start + len(source(text, path)) :]


def append(text: str, path: Sequence[Step], key: str | None, value: Any) -> str:
    """Add a last member to the object (with `key`) or array at `path`, in the file's own layout."""
    opening = _locate(text, path)
    entries, closing = _entries(text, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = indented[1] if (indented := re.search(r"\n([ \t]+)\S", text)) else "  "
    label = "" if key is None else f"{json.dumps(key)}: "
    if entries and "\n" not in text[opening : entries[0].start]:
        return f"{text[: entries[-1].end]}, {label}{json.dumps(value)}{text[entries[-1].end :]}"
    outer = _indent_at(text, opening)
    inner = _indent_at(text, entries[-1].start) if entries else outer + unit
    member = ("\n" + label + json.dumps(value, indent=unit)).replace("\n", newline + inner)
    if entries:
        return f"{text[: entries[-1].end]},{member}{text[entries[-1].end :]}"
    return f"{text[: opening + 1]}{member}{newline}{outer}{text[closing:]}"


def remove(text: str, path: Sequence[Step]) -> str:
    """Take out the member at `path`, with the comma and space that `append` would have put before it."""
    opening = _locate(text, path[:-1])
    entries, closing = _entries(text, opening)
    index = max(index for index, entry in enumerate(entries) if entry.step == path[-1])
    if index:
        return text[: entries[index - 1].end] + text[entries[index].end :]
    if len(entries) > 1:
        return text[: entries[0].start] + text[entries[1].start :]
    return text[: opening + 1] + text[closing:]
