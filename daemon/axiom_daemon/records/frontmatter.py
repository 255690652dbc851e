"""Markdown with YAML front matter."""

import re
from typing import Any, NamedTuple

import msgspec
import yaml

from axiom_daemon.records import plain_yaml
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
    front_matter = sections.front_matter.replace("\xa0", " ")
    try:
        fields, lines = plain_yaml.parse(front_matter, max_depth=_MAX_DEPTH, first_line=first_line)
    except plain_yaml.InvalidYaml as error:
        message = f"the front matter is not valid YAML ({error}). Quote any value that has `: ` or starts with `*`."
        raise Unreadable(message, error.line) from error
    if not isinstance(fields, dict):
        raise Unreadable("the front matter must be `name: value` lines, with a space after the colon.", first_line)
    field_lines = {name.lower(): lines[(name,)] for name in fields}
    return Document(fields, field_lines, sections.body.strip())


def render(fields: dict[str, Any], body: str) -> str:
    """Return the text of a file with these fields, in their order, and this body."""
    front_matter = yaml.dump(fields, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=_NO_WRAPPING)
    text = f"---\n{front_matter}---\n"
    if body:
        text += f"\n{body}\n"
    return text


def render_record(record: msgspec.Struct, body_field: str) -> str:
    """Return the text of a file with one of a record's fields as its body, and those others that are not empty."""
    fields = msgspec.json.decode(msgspec.json.encode(record))
    body = fields.pop(body_field)
    return render({name: value for name, value in fields.items() if value}, body)


def with_field(text: str, name: str, word: str) -> str:
    """Return `text` with one single-word field set, and every other line as it was. Raises Unreadable."""
    sections = _split(text)
    line = f"{name}: {word}"
    field_with_continuation_lines = rf"(?im)^{name}[ \t]*:.*(?:\n[ \t]+\S.*)*"
    front_matter, replaced = re.subn(field_with_continuation_lines, line, sections.front_matter)
    if not replaced:
        front_matter += f"{line}\n"
    return sections.opening + front_matter + sections.closing + sections.body
