"""Codex."""

import re

from axiom_client.nested import dig, text_at
from axiom_daemon.hosts import standard, transcripts
from axiom_daemon.hosts.delivery import Message
from axiom_daemon.sessions.events import Abilities, Event

_ABILITIES = Abilities(starts_after_compaction=True)


def read(message: Message) -> Event:
    return standard.read(message, _ABILITIES, outcome=_outcome(message))


def _outcome(message: Message) -> bool | None:
    fields = message.fields
    if message.moment != "post-tool":
        return None
    if fields.get("tool_name") == "Bash":
        return _command_outcome(text_at(fields, "transcript_path"), text_at(fields, "tool_use_id"))
    if exit_code := re.match(r"Exit code: (\d+)", text_at(fields, "tool_response")):
        return exit_code[1] == "0"
    return not dig(fields, "tool_response", "isError")


def _command_outcome(transcript: str, use_id: str) -> bool | None:
    """The hook is not given a command's exit code, but the transcript has the code by then."""
    for row in transcripts.last_rows(transcript, containing=b'"exit_code"'):
        item = dig(row, "payload", "item")
        exit_code = dig(item, "exit_code")
        if dig(item, "id") == use_id and isinstance(exit_code, int):
            return exit_code == 0
    return None
