"""The conversation in a host's transcript, read a line at a time. Rows of an unknown kind are skipped."""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from axiom_client.nested import dig, text_at

# Longer lines are tool results and images. They are skipped in pieces, so memory does not grow with the file.
_MAX_LINE_BYTES = 1 << 20
_USERS = ("user", "UserMessage", "user.message")
_AGENTS = ("assistant", "AgentMessage", "gemini", "assistant.message")
# A side chain is a subagent's, whose prompts the parent wrote.
_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "agentId")


class Turn(NamedTuple):
    is_user: bool
    text: str
    end: int
    """The offset after its line."""


def turns(path: str, start: int = 0) -> Iterator[Turn]:
    if not os.path.isfile(path):
        return
    last = None
    with open(path, "rb") as file:
        file.seek(start)
        while line := file.readline(_MAX_LINE_BYTES):
            if len(line) == _MAX_LINE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = file.readline(_MAX_LINE_BYTES)
            elif b'"tool_result"' not in line and (said := _said(row := _row(line))):
                if (row.get("id"), said) != last:  # Gemini writes a row again each time that it adds to it.
                    yield Turn(*said, file.tell())
                last = row.get("id") or object(), said


def last_rows(path: str, holding: bytes) -> Iterator[Any]:
    """Those near the file's end whose text has `holding` in it, the last first."""
    if not os.path.isfile(path):
        return
    with contextlib.suppress(OSError), open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - _MAX_LINE_BYTES, 0))
        tail = file.read()
        while (found := tail.rfind(holding)) >= 0:
            start = tail.rfind(b"\n", 0, found) + 1
            yield _row(tail[start:].partition(b"\n")[0])
            tail = tail[:start]


def last_reply(path: str) -> str:
    said = filter(None, map(_said, last_rows(path, b'"content"')))
    return next(("" if is_user else text for is_user, text in said), "")


def _row(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _said(row: Any) -> tuple[bool, str] | None:
    """Codex wraps its rows. The text is under `message` for Claude Code, `data` for Copilot, and the row for the rest."""
    row = dig(row, "payload", "item") or row
    kind = text_at(row, "type")
    if kind not in _USERS + _AGENTS or any(map(row.get, _NOT_SAID)):
        return None
    content = dig(row.get("message") or row.get("data") or row, "content")
    blocks = content if isinstance(content, list) else [{"text": content}]
    text = "\n".join(filter(None, (text_at(block, "text") for block in blocks)))
    return (kind in _USERS, text.encode(errors="replace").decode()) if text else None
