"""Parsing a whole TOML or JSON file, for the scan."""

import json
import re
import tomllib
from collections.abc import Iterator

# Strings are matched too, as the group, so that nothing inside one is taken for a comment.
_COMMENT_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)
_LINE = re.compile(r"line (\d+)")


def table(name: str, text: str) -> Iterator[tuple[str, int | None, str]]:
    """Yield one row: the mistake in the file and its line, if it has one, and what the file holds as strict JSON."""
    try:
        if name.endswith(".toml"):
            parsed = tomllib.loads(text)
        else:
            parsed = json.loads(_COMMENT_OR_TRAILING_COMMA.sub(r"\1", text) or "{}")
    except ValueError as error:
        line = _LINE.search(str(error))
        yield str(error), int(line[1]) if line else None, "{}"
        return
    # TOML has dates, which no message between the two processes can hold.
    yield "", None, json.dumps(parsed, default=str)
