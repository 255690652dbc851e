"""Adding and removing entries in someone else's JSON, leaving every other byte as it was.

Several hosts allow comments and trailing commas. Those are blanked out, so that the rest is plain JSON at the same offsets.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*(?s:.*?)\*/|\A\ufeff")
_TRAILING_COMMA = re.compile(rf"({_STRING}|[,\[{{]\s*,)|,(?=\s*[\]}}])")
_GAP = re.compile(r"\s*")
_DECODER = json.JSONDecoder()
Step = str | int


class _Entry(NamedTuple):
    step: Step
    start: int
    value_start: int
    end: int


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def _plain(text: str) -> str:
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _entries(plain: str, opening: int) -> tuple[list[_Entry], int]:
    """The members of the object or array that opens at `opening`, and where it closes."""
    entries: list[_Entry] = []
    position = _skip(plain, opening + 1)
    while plain[position] not in "]}":
        start = position
        step: Step = len(entries)
        if plain[opening] == "{":
            step, position = _DECODER.raw_decode(plain, position)
            position = _skip(plain, _skip(plain, position) + 1)
        end = _DECODER.raw_decode(plain, position)[1]
        entries.append(_Entry(step, start, position, end))
        position = _skip(plain, end)
        position = _skip(plain, position + 1) if plain[position] == "," else position
    return entries, position


def _locate(plain: str, path: Sequence[Step]) -> int:
    position = _skip(plain, 0)
    for step in path:
        # Of two equal keys the last counts, as it does for the host.
        position = next(entry for entry in reversed(_entries(plain, position)[0]) if entry.step == step).value_start
    return position


def _span(text: str, path: Sequence[Step]) -> tuple[int, int]:
    plain = _plain(text)
    start = _locate(plain, path)
    return start, _DECODER.raw_decode(plain, start)[1]


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _comma_after(text: str, entry: _Entry) -> int | None:
    uncommented = _blanked(_COMMENT, text)
    position = _skip(uncommented, entry.end)
    return position if uncommented[position] == "," else None


def _is_in_line_comment(text: str, position: int) -> bool:
    """Whether what is inserted at `position` would become part of a comment."""
    return not _blanked(_COMMENT, f"{text[:position]}x").endswith("x")


def parse(text: str) -> Any:
    return json.loads(_plain(text))


def source(text: str, path: Sequence[Step]) -> str:
    """The value at `path` as it is written."""
    return text[slice(*_span(text, path))]


def rewrite(text: str, path: Sequence[Step], written: str) -> str:
    start, end = _span(text, path)
    return text[:start] + written + text[end:]


def append(text: str, path: Sequence[Step], key: str | None, value: Any) -> str:
    """Add a last member to the object (with `key`) or array at `path`, in the file's own layout and after any comment."""
    plain = _plain(text)
    opening = _locate(plain, path)
    entries, closing = _entries(plain, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = indented[1] if (indented := re.search(r"\n([ \t]+)\S", plain)) else "  "
    label = "" if key is None else f"{json.dumps(key)}: "
    outer, place = _indent_at(text, opening), len(text[:closing].rstrip())
    if entries and "\n" not in text[opening : entries[0].start] and not _is_in_line_comment(text, place):
        member = f" {label}{json.dumps(value)}"
    else:
        inner = _indent_at(text, entries[-1].start) if entries else outer + unit
        member = ("\n" + label + json.dumps(value, indent=unit)).replace("\n", newline + inner)
    if not entries:
        return f"{text[:place]}{member}{newline}{outer}{text[closing:]}"
    if _comma_after(text, entries[-1]):
        return f"{text[:place]}{member},{text[place:]}"
    return f"{text[: entries[-1].end]},{text[entries[-1].end : place]}{member}{text[place:]}"


def remove(text: str, path: Sequence[Step]) -> str:
    """Take out the member at `path`, with the comma and space that `append` would have given it. Comments stay."""
    plain = _plain(text)
    opening = _locate(plain, path[:-1])
    entries, closing = _entries(plain, opening)
    index = max(index for index, entry in enumerate(entries) if entry.step == path[-1])
    entry = entries[index]
    comma = _comma_after(text, entry) or (_comma_after(text, entries[index - 1]) if index else None)
    start = len(text[: entry.start].rstrip())
    rest = text[entry.end : comma] + text[comma + 1 :] if comma and comma > start else text[entry.end :]
    if _is_in_line_comment(text, start) and not rest.startswith(("\r", "\n")):
        start = entry.start
    if comma and comma < start:
        return text[:comma] + text[comma + 1 : start] + rest
    if start == opening + 1 and (not rest.startswith(("\r", "\n")) or rest.lstrip() == text[closing:]):
        rest = rest.lstrip()
    return text[:start] + rest
