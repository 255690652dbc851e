"""Reading decisions from a file with one JSON object a line."""

import json
from typing import BinaryIO, NamedTuple

from axiom_client.errors import UsageError
from axiom_client.protocol import loose
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import MAX_REQUEST_BYTES


class Line(NamedTuple):
    label: str
    draft: Draft
    old_id: str
    """The id that the file gave it, by which later lines may supersede it."""


def read_drafts(file: BinaryIO, name: str) -> list[Line]:
    """Raises UsageError naming the first line that is wrong."""
    content = file.read(MAX_REQUEST_BYTES + 1)
    if len(content) > MAX_REQUEST_BYTES:
        raise UsageError(f"{name} is over the limit of {MAX_REQUEST_BYTES >> 20} MB. Split it.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}:{number}: the text is not UTF-8. Save the file as UTF-8.") from error
    # Split as bytes: `str.splitlines` also breaks at characters that JSON allows inside a string.
    numbered = enumerate(text.encode().splitlines(), start=1)
    return [_parse(f"{name}:{number}", line.decode()) for number, line in numbered if line.strip()]


def _parse(label: str, line: str) -> Line:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{label}: this is not JSON ({getattr(error, 'msg', error)}). Put one object on each line."
        ) from error
    if not isinstance(fields, dict):
        raise UsageError(f'{label}: this is not an object. Put one, such as {{"title": "…"}}, on each line.')
    try:
        return Line(label, loose.convert(fields, Draft), str(fields.get("id") or ""))
    except UsageError as error:
        raise UsageError(f"{label}: {error}") from error
