"""Replacing secrets by a marker, in a text, in JSON-like data or in a record."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from axiom_daemon.secrets.forms import find_in_forms
from axiom_daemon.secrets.keys import find_keys
from axiom_daemon.secrets.names import find_after_names

Record = TypeVar("Record", bound=msgspec.Struct)
Span = tuple[int, int]
Finder = Callable[[str], Iterable[Span]]

MARKER = "[redacted]"
_MAX_DEPTH = 100
# Enough to recognise any secret that starts before the cut.
_CHARACTERS_PAST_A_CUT = 1000


def _key_spans(text: str) -> Iterator[Span]:
    # Likely placeholders count too: a wrong guess here would be a leak.
    for key in find_keys(text):
        yield key.start, key.end


def _secret_spans(text: str) -> Iterator[Span]:
    yield from _key_spans(text)
    yield from find_after_names(text)
    yield from find_in_forms(text)


def has_secret(value: Any) -> bool:
    """Say whether a text, or any string in JSON-like data, holds a secret."""
    return _finds_any(_secret_spans, value)


def _finds_any(find: Finder, value: Any) -> bool:
    strings = list(strings_in(value))
    # One search of all the strings costs far less than a search of each, but a match may depend on a neighbour.
    if not any(find("\n".join(strings))):
        return False
    return any(any(find(text)) for text in strings)


def secrets_in(text: str) -> set[str]:
    return {text[start:end] for start, end in _secret_spans(text)}


def lines_with_secrets(text: str) -> list[int]:
    """Return the number of each line on which a secret starts, counting from 1."""
    lines = []
    line = 1
    counted_to = 0
    for start, _ in sorted(_secret_spans(text)):
        line += text.count("\n", counted_to, start)
        counted_to = start
        lines.append(line)
    return list(dict.fromkeys(lines))


def redact(text: str) -> str:
    """Replace each secret by the marker. Call it before cutting a text, since half a secret may not look like one."""
    return _replace(_secret_spans, text)


def redact_keeping_lines(text: str) -> str:
    """Redact a text so that each line keeps its number. A secret's further lines are left empty."""
    return _replace(_secret_spans, text, keeps_lines=True)


def redacted_opening(text: str, characters: int) -> str:
    """Return at most this much of the start of a text, redacted. A secret at the cut is seen, and the rest is not read."""
    spans = [span for span in _secret_spans(text[: characters + _CHARACTERS_PAST_A_CUT]) if span[0] < characters]
    return _replace(lambda _: spans, text[:characters])[:characters]


def _replace(find: Finder, text: str, *, keeps_lines: bool = False) -> str:
    parts = []
    position = 0
    for start, end in sorted(find(text)):
        if start >= position:  # Spans that overlap share one marker.
            parts += [text[position:start], MARKER]
        if keeps_lines:
            parts.append("\n" * text.count("\n", max(start, position), end))
        position = max(position, end)
    parts.append(text[position:])
    return "".join(parts)


def redact_all(value: Any) -> Any:
    """Redact every string in JSON-like data. Return `value` itself if there is nothing to redact."""
    return _replace_all(_secret_spans, value)


def _replace_all(find: Finder, value: Any) -> Any:
    if not _finds_any(find, value):
        return value
    return _replace_nested(find, value, depth=0)


def _replace_nested(find: Finder, value: Any, depth: int) -> Any:
    if depth > _MAX_DEPTH:  # Going on could overflow the stack.
        return MARKER
    if isinstance(value, dict):
        return {key: _replace_nested(find, item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_replace_nested(find, item, depth + 1) for item in value]
    if isinstance(value, str):
        return _replace(find, value)
    return value


def strings_in(value: Any) -> Iterator[str]:
    """Yield every string value in JSON-like data, however deep."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            waiting.extend(reversed(item.values()))
        elif isinstance(item, list | tuple):
            waiting.extend(reversed(item))


def without_secrets(record: Record) -> Record:
    """Return the record with every string redacted, or `record` itself if there is nothing to redact."""
    return _replace_in_record(_secret_spans, record)


def without_keys(record: Record) -> Record:
    """Return the record with only the secrets of `keys.py` redacted, which is how its revision is hashed."""
    return _replace_in_record(_key_spans, record)


def _replace_in_record(find: Finder, record: Record) -> Record:
    fields = msgspec.to_builtins(record)
    redacted = _replace_all(find, fields)
    if redacted is fields:
        return record
    return msgspec.convert(redacted, type(record))
