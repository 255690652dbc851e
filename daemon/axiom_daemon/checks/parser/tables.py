"""Parsing a whole TOML or JSON file."""

import json
import re
import tomllib
from collections.abc import Iterator

# Strings are matched too, as the group, so that nothing inside one is taken for a comment.
_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])", re.DOTALL)
_LINE = re.compile(r"line (\d+)")


def table(name: str, text: str) -> Iterator[tuple[str, int | None, str]]:
    """Yield one row: the mistake in the file and its line, if it has one, and what the file holds as strict JSON."""
    try:
        if name.endswith(".toml"):
            parsed = tomllib.loads(text)
        else:
            without_comments = _COMMENT.sub(r"\1", text)  # First, since a comment may follow a trailing comma.
            parsed = json.loads(_TRAILING_COMMA.sub(r"\1", without_comments) or "{}")
    except ValueError as error:
        line = _LINE.search(str(error))
        yield str(error), int(line[1]) if line else None, "{}"
        return
    # TOML has dates, which no message between the two processes can hold.
    yield "", None, json.dumps(parsed, default=str)
