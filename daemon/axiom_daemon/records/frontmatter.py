"""Markdown with YAML front matter."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from axiom_daemon.records.reading import Unreadable

_MAX_DEPTH = 6
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)


class Document(NamedTuple):
    fields: dict[str, Any]
    """Every scalar is a string, so `title: No` and `id: 1e5` stay as typed."""
    lines: dict[str, int]
    body: str


def _bounds(text: str) -> tuple[int, re.Match[str]]:
    if not text.strip():
        raise Unreadable("the file is empty. Restore it from git, or delete it.", 1)
    opening = _OPENING.match(text)
    if not opening:
        raise Unreadable("the file must open with `---`, then fields such as `title: …`, then `---`.", 1)
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        message = "the front matter has no closing `---`; the file may be cut short. Mend it, or restore it from git."
        raise Unreadable(message, text.rstrip().count("\n") + 1)
    return opening.end(), closing


def parse(text: str) -> Document:
    start, closing = _bounds(text)
    first = text.count("\n", 0, start) + 1
    lines: dict[str, int] = {}
    try:
        events = yaml.parse(text[start : closing.start()].replace("\xa0", " "), Loader=yaml.CBaseLoader)
        root = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        fields = _build(root, events, first, lines, 0) if root else {}
        list(events)  # Raises for anything after the fields.
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it holds a control character"
        message = f"the front matter is not valid YAML ({cause}). Quote any value that has `: ` or starts with `*`."
        raise Unreadable(message, first + mark.line if mark else first) from error
    if not isinstance(fields, dict):
        raise Unreadable("the front matter must be `name: value` lines, with a space after the colon.", first)
    return Document(fields, lines, text[closing.end() :].strip())


def _build(event: Any, events: Iterator[Any], first: int, lines: dict[str, int], depth: int) -> Any:
    # Built from events, because the loaders keep the last of two equal keys and expand aliases without limit.
    line = first + event.start_mark.line
    if isinstance(event, yaml.ScalarEvent):
        return "" if not event.style and event.value in ("null", "~") else event.value
    if isinstance(event, yaml.AliasEvent):
        raise Unreadable("a value that starts with `*` needs quotes around it.", line)
    if depth > _MAX_DEPTH:
        raise Unreadable("the front matter is nested too deeply. Flatten it.", line)
    items = []
    while not isinstance(child := next(events), yaml.CollectionEndEvent):
        items.append((first + child.start_mark.line, _build(child, events, first, lines, depth + 1)))
    if isinstance(event, yaml.SequenceStartEvent):
        return [value for _, value in items]
    mapping = {}
    for (key_line, key), (_, value) in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str):
            raise Unreadable("a value that starts with `{` or `[` needs quotes around it.", key_line)
        if key in mapping or (depth == 0 and key.lower() in lines):
            raise Unreadable(f"`{key}` is given twice. Keep one.", key_line)
        mapping[key] = value
        if depth == 0:
            lines[key.lower()] = key_line
    return mapping


def render(fields: dict[str, Any], body: str) -> str:
    head = yaml.dump(fields, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=1 << 20)
    return f"---\n{head}---\n" + (f"\n{body}\n" if body else "")


def with_field(text: str, name: str, word: str) -> str:
    """`text` with one single-word field set, and every other line as it was."""
    start, closing = _bounds(text)
    line = f"{name}: {word}"
    head, count = re.subn(rf"(?im)^{name}[ \t]*:.*(?:\n[ \t]+\S.*)*", line, text[start : closing.start()])
    return text[:start] + head + ("" if count else f"{line}\n") + text[closing.start() :]
