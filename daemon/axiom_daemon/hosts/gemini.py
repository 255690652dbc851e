"""Gemini CLI."""

import re
from typing import Any

from axiom_client.nested import dig, text_at
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message
from axiom_daemon.hosts.tools import mcp_name
from axiom_daemon.sessions.events import Abilities, Event

# The briefing goes with the first prompt. Given at the start of a headless run, it is joined to the user's prompt, and
# a resumed session then drops both.
_ABILITIES = Abilities(context_at=frozenset({"prompt", "post-tool"}))
_COMMAND_FAILURE = re.compile(r"(?m)^(?:Exit Code: [1-9-]|Signal: |Command was (?:automatically )?cancelled)")


def read(message: Message) -> Event | None:
    fields = message.fields
    # The automatic trigger fires before every model call, compacting or not.
    if message.moment == "pre-compact" and fields.get("trigger") == "auto":
        return None
    tool_name = text_at(fields, "tool_name")
    if server := text_at(fields, "mcp_context", "server_name"):
        tool_name = mcp_name(server, text_at(fields, "mcp_context", "tool_name"))
    return standard.read(
        message,
        _ABILITIES,
        outcome=_outcome(tool_name, fields),
        tool_name=tool_name,
        last_assistant_message=fields.get("prompt_response"),
    )


def _outcome(tool_name: str, fields: dict[str, Any]) -> bool | None:
    response = fields.get("tool_response")
    if dig(response, "error"):
        return False
    if tool_name == "run_shell_command" and _COMMAND_FAILURE.search(text_at(response, "llmContent")):
        return False
    if dig(fields, "tool_input", "is_background"):
        return None
    return True
