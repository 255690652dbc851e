"""Codex."""

import re

from axiom_client.nested import dig, text_at
from axiom_daemon.hosts import standard, transcripts
from axiom_daemon.hosts.delivery import Message
from axiom_daemon.sessions.events import Abilities, Event

_ABILITIES = Abilities(starts_after_compaction=True)


def read(message: Message) -> Event:
    return standard.read(message, _ABILITIES, outcome=_outcome(message) if message.moment == "post-tool" else None)


def _outcome(message: Message) -> bool | None:
    fields = message.fields
    if fields.get("tool_name") != "Bash":
        code = re.match(r"Exit code: (\d+)", text_at(fields, "tool_response"))
        return code[1] == "0" if code else not dig(fields, "tool_response", "isError")
    # The hook is not given a command's exit code, but the transcript has it by then.
    use_id = text_at(fields, "tool_use_id")
    for row in transcripts.last_rows(text_at(fields, "transcript_path"), b'"exit_code"'):
        item = dig(row, "payload", "item")
        if dig(item, "id") == use_id and isinstance(dig(item, "exit_code"), int):
            return bool(item["exit_code"] == 0)
    return None
