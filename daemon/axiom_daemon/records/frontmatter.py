"""Markdown with YAML front matter."""

import re
from typing import Any, NamedTuple

import yaml

from axiom_daemon.records.reading import Unreadable

_MAX_DEPTH = 6
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
_NO_WRAPPING = 1 << 20


class Document(NamedTuple):
    fields: dict[str, Any]
    """Every scalar is a string, so `title: No` and `id: 1e5` stay as typed."""
    lines: dict[str, int]
    """The line of each field, by its name in lower case."""
    body: str


class _Sections(NamedTuple):
    opening: str
    front_matter: str
    closing: str
    body: str


def _split(text: str) -> _Sections:
    if not text.strip():
        raise Unreadable("the file is empty. Restore it from git, or delete it.", 1)
    opening = _OPENING.match(text)
    if not opening:
        raise Unreadable("the file must open with `---`, then fields such as `title: …`, then `---`.", 1)
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        message = "the front matter has no closing `---`; the file may be cut short. Mend it, or restore it from git."
        raise Unreadable(message, text.rstrip().count("\n") + 1)
    return _Sections(opening.group(), text[opening.end() : closing.start()], closing.group(), text[closing.end() :])


def parse(text: str) -> Document:
    """Read a file's fields and body. Raises Unreadable."""
    sections = _split(text)
    first_line = sections.opening.count("\n") + 1
    try:
        reader = _YamlReader(sections.front_matter.replace("\xa0", " "), first_line)
        fields = reader.read()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + mark.line if mark else first_line
        cause = getattr(error, "problem", None) or "it holds a control character"
        message = f"the front matter is not valid YAML ({cause}). Quote any value that has `: ` or starts with `*`."
        raise Unreadable(message, line) from error
    if not isinstance(fields, dict):
        raise Unreadable("the front matter must be `name: value` lines, with a space after the colon.", first_line)
    return Document(fields, reader.field_lines, sections.body.strip())


class _Item(NamedTuple):
    line: int
    value: Any


class _YamlReader:
    """Builds values from the parser's events.

    The library's loaders keep the last of two equal keys, expand aliases without limit, and recurse in C.
    """

    def __init__(self, text: str, first_line: int) -> None:
        self._events = yaml.parse(text, Loader=yaml.CBaseLoader)
        self._first_line = first_line
        self.field_lines: dict[str, int] = {}

    def read(self) -> Any:
        """Return the first document's value. Raises Unreadable or YAMLError."""
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value = self._read_value(event, depth=0)
                list(self._events)  # Raises for anything after the fields.
                return value
        return {}

    def _line_of(self, event: Any) -> int:
        return int(self._first_line + event.start_mark.line)

    def _read_value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in ("null", "~")
            return "" if is_null else event.value
        if isinstance(event, yaml.AliasEvent):
            raise Unreadable("a value that starts with `*` needs quotes around it.", self._line_of(event))
        if depth > _MAX_DEPTH:
            raise Unreadable("the front matter is nested too deeply. Flatten it.", self._line_of(event))
        items = []
        for child in self._events:
            if isinstance(child, yaml.CollectionEndEvent):
                break
            items.append(_Item(self._line_of(child), self._read_value(child, depth + 1)))
        if isinstance(event, yaml.SequenceStartEvent):
            return [item.value for item in items]
        return self._as_mapping(items, is_top=depth == 0)

    def _as_mapping(self, items: list[_Item], *, is_top: bool) -> dict[str, Any]:
        """Pair up keys and values, which alternate. At the top, two keys that differ only in case are the same."""
        mapping = {}
        for (line, key), (_, value) in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key, str):
                raise Unreadable("a value that starts with `{` or `[` needs quotes around it.", line)
            if key in mapping or (is_top and key.lower() in self.field_lines):
                raise Unreadable(f"`{key}` is given twice. Keep one.", line)
            mapping[key] = value
            if is_top:
                self.field_lines[key.lower()] = line
        return mapping


def render(fields: dict[str, Any], body: str) -> str:
    """Return the text of a file with these fields, in their order, and this body."""
    front_matter = yaml.dump(fields, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=_NO_WRAPPING)
    text = f"---\n{front_matter}---\n"
    if body:
        text += f"\n{body}\n"
    return text


def with_field(text: str, name: str, word: str) -> str:
    """Return `text` with one single-word field set, and every other line as it was. Raises Unreadable."""
    sections = _split(text)
    line = f"{name}: {word}"
    field_with_continuation_lines = rf"(?im)^{name}[ \t]*:.*(?:\n[ \t]+\S.*)*"
    front_matter, replaced = re.subn(field_with_continuation_lines, line, sections.front_matter)
    if not replaced:
        front_matter += f"{line}\n"
    return sections.opening + front_matter + sections.closing + sections.body
