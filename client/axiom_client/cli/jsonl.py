"""Reading decisions from a file with one JSON object a line."""

import codecs
import json
from typing import BinaryIO, NamedTuple

from axiom_client.errors import UsageError
from axiom_client.protocol import loose
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import MAX_REQUEST_BYTES


class DraftLine(NamedTuple):
    """A line of the file, and the decision on it."""

    label: str
    """The file's name and the line's number, for error messages."""
    draft: Draft
    local_id: str
    """The id that the file gave the decision, by which other lines may supersede it."""


def read_drafts(file: BinaryIO, name: str) -> list[DraftLine]:
    """Parse every line that is not blank. Raises UsageError naming the first line that is wrong."""
    content = file.read(MAX_REQUEST_BYTES + 1)
    if len(content) > MAX_REQUEST_BYTES:
        raise UsageError(f"{name} is over the limit of {MAX_REQUEST_BYTES >> 20} MB. Split it.")
    drafts = []
    # Split as bytes: `str.splitlines` also breaks at characters that JSON allows inside a string.
    for number, line in enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), start=1):
        if line.strip():
            drafts.append(_parse_line(f"{name}:{number}", line))
    return drafts


def _parse_line(label: str, line: bytes) -> DraftLine:
    try:
        fields = json.loads(line.decode())
    except UnicodeDecodeError as error:
        raise UsageError(f"{label}: the text is not UTF-8. Save the file as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        reason = error.msg if isinstance(error, json.JSONDecodeError) else error
        raise UsageError(f"{label}: this is not JSON ({reason}). Put one object on each line.") from error
    if not isinstance(fields, dict):
        raise UsageError(f'{label}: this is not an object. Put one, such as {{"title": "…"}}, on each line.')
    try:
        draft = loose.convert(fields, Draft)
    except UsageError as error:
        raise UsageError(f"{label}: {error}") from error
    return DraftLine(label, draft, local_id=str(fields.get("id") or ""))
