"""Recovering the whole objects from a line of JSON that may be damaged.

After a write that was cut short, a line holds the start of one record and then all of the next.
"""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

from axiom_client.nested import lower_keys

# Each brace that is tried costs a parse of the rest of the line.
_MOST_BRACES_TRIED = 100


class ParsedLine(NamedTuple):
    objects: list[dict[str, Any]]
    is_whole: bool
    """Whether the objects are all that the line holds."""


def parse_line(line: str) -> ParsedLine:
    """Find the longest run of objects that reaches the end of the line."""
    for brace in islice(re.finditer(r"\{", line), _MOST_BRACES_TRIED):
        start = brace.start()
        objects = _objects_in(line[start:])
        if objects and not _is_nested_field(line[:start], objects):
            return ParsedLine(objects, is_whole=start == 0)
    return ParsedLine([], is_whole=False)


def _objects_in(text: str) -> list[dict[str, Any]]:
    """Parse objects that follow one another. Returns none if the text holds anything else."""
    decoder = json.JSONDecoder()
    objects = []
    while text:
        try:
            value, end = decoder.raw_decode(text)
        except (ValueError, RecursionError):
            return []
        if not isinstance(value, dict):
            return []
        objects.append(value)
        text = text[end:].lstrip()
    return objects


def _is_nested_field(text_before: str, objects: list[dict[str, Any]]) -> bool:
    """Tell whether a lone object is only the last field of the record that was cut short."""
    if len(objects) != 1:
        return False
    follows_a_key = re.search(r'":\s*$', text_before) is not None
    return follows_a_key and "title" not in lower_keys(objects[0])
