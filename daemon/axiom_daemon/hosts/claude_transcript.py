"""The conversation in one of Claude Code's transcripts, read a line at a time."""

import json
import os
from collections.abc import Iterator
from typing import NamedTuple

# Longer lines are tool results and images. They are skipped in pieces, so memory does not grow with the file.
_MAX_LINE_BYTES = 1 << 20


class Turn(NamedTuple):
    is_user: bool
    text: str
    end: int
    """The offset after its line."""


def turns(path: str, start: int = 0) -> Iterator[Turn]:
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        file.seek(start)
        while line := file.readline(_MAX_LINE_BYTES):
            if len(line) == _MAX_LINE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = file.readline(_MAX_LINE_BYTES)
            elif b'"tool_result"' not in line and (said := _said(line)):
                yield Turn(*said, file.tell())


def _said(line: bytes) -> tuple[bool, str] | None:
    try:
        row = json.loads(line)
        content = row["message"]["content"]
        text = (
            content
            if isinstance(content, str)
            else "\n".join(block["text"] for block in content if block["type"] == "text")
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    # A side chain is a subagent's, whose prompts the parent wrote.
    is_ours = row.get("type") in ("user", "assistant") and not any(
        map(row.get, ("isSidechain", "isMeta", "isCompactSummary"))
    )
    return (row["type"] == "user", text.encode(errors="replace").decode()) if is_ours and text else None
