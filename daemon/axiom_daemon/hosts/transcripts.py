"""The conversation in a host's transcript, read a line at a time. Rows of an unknown kind are skipped."""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from axiom_client.nested import dig, text_at

# Longer lines are tool results and images. They are skipped in pieces, so memory does not grow with the file.
_MAX_LINE_BYTES = 1 << 20
_USER_ROW_TYPES = ("user", "UserMessage", "user.message")
_AGENT_ROW_TYPES = ("assistant", "AgentMessage", "gemini", "assistant.message")
# A row with any of these is not part of the conversation. A side chain is a subagent's, whose prompts the parent wrote.
_ASIDE_FLAGS = ("isSidechain", "isMeta", "isCompactSummary", "agentId")


class Turn(NamedTuple):
    """Something that the person or the agent said."""

    is_user: bool
    text: str
    end: int
    """The offset in the transcript after the turn's line."""


class _Speech(NamedTuple):
    is_user: bool
    text: str


def turns(path: str, start: int = 0) -> Iterator[Turn]:
    """Yield the turns from offset `start` on. A transcript that is missing has no turns."""
    if not os.path.isfile(path):
        return
    previous_id = None
    previous_speech = None
    with open(path, "rb") as file:
        file.seek(start)
        for line in _short_lines(file):
            if b'"tool_result"' in line:
                continue
            row = _parse_row(line)
            speech = _speech_in(row)
            if speech is None:
                continue
            row_id = row.get("id")
            # Gemini writes a row again each time that it adds to the row.
            is_repeat = row_id and row_id == previous_id and speech == previous_speech
            if not is_repeat:
                yield Turn(speech.is_user, speech.text, end=file.tell())
            previous_id = row_id
            previous_speech = speech


def last_rows(path: str, containing: bytes) -> Iterator[Any]:
    """Yield the rows near the file's end whose line has `containing` in it, the last row first."""
    if not os.path.isfile(path):
        return
    with contextlib.suppress(OSError), open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - _MAX_LINE_BYTES, 0))
        tail = file.read()
        end = len(tail)
        while (position := tail.rfind(containing, 0, end)) >= 0:
            line_start = tail.rfind(b"\n", 0, position) + 1
            yield _parse_row(tail[line_start:end].partition(b"\n")[0])
            end = line_start


def last_reply(path: str) -> str:
    """Return the agent's last message, or nothing if the person has spoken since."""
    for row in last_rows(path, containing=b'"content"'):
        if speech := _speech_in(row):
            return "" if speech.is_user else speech.text
    return ""


def _short_lines(file: BinaryIO) -> Iterator[bytes]:
    while line := file.readline(_MAX_LINE_BYTES):
        if len(line) < _MAX_LINE_BYTES:
            yield line
            continue
        piece = line
        while piece and not piece.endswith(b"\n"):
            piece = file.readline(_MAX_LINE_BYTES)


def _parse_row(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _speech_in(row: Any) -> _Speech | None:
    """Return who spoke in a row and what they said, or None if the row is of another kind or has no text."""
    row = dig(row, "payload", "item") or row  # Codex wraps its rows.
    row_type = text_at(row, "type") or text_at(row, "role")  # Cursor's rows have only a role.
    is_user = row_type in _USER_ROW_TYPES
    if not is_user and row_type not in _AGENT_ROW_TYPES:
        return None
    if any(row.get(flag) for flag in _ASIDE_FLAGS):
        return None
    # The content is under `message` for Claude Code, under `data` for Copilot, and in the row itself for the rest.
    content = dig(row.get("message") or row.get("data") or row, "content")
    blocks = content if isinstance(content, list) else [{"text": content}]
    block_texts = [text_at(block, "text") for block in blocks]
    text = "\n".join(block_text for block_text in block_texts if block_text)
    if is_user and "<user_query>" in text:  # Cursor puts its own context around what the person typed.
        text = text.partition("<user_query>")[2].partition("</user_query>")[0].strip()
    if not text:
        return None
    without_surrogates = text.encode(errors="replace").decode()
    return _Speech(is_user, without_surrogates)
