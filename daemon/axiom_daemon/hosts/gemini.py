"""Gemini CLI."""

import re

from axiom_client.nested import dig, text_at
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message
from axiom_daemon.hosts.tools import mcp_name
from axiom_daemon.sessions.events import Abilities, Event

# The briefing goes with the first prompt. Given at the start of a headless run, it is joined to the user's prompt, and
# a resumed session then drops both.
_ABILITIES = Abilities(context_at=frozenset({"prompt", "post-tool"}))
_FAILURE = re.compile(r"(?m)^(?:Exit Code: [1-9-]|Signal: |Command was (?:automatically )?cancelled)")


def read(message: Message) -> Event | None:
    fields = message.fields
    if message.moment == "pre-compact" and fields.get("trigger") == "auto":
        return None
    server = text_at(fields, "mcp_context", "server_name")
    name = mcp_name(server, text_at(fields, "mcp_context", "tool_name")) if server else fields.get("tool_name")
    failed = dig(fields, "tool_response", "error") or (
        name == "run_shell_command" and _FAILURE.search(text_at(fields, "tool_response", "llmContent"))
    )
    return standard.read(
        message,
        _ABILITIES,
        outcome=False if failed else None if dig(fields, "tool_input", "is_background") else True,
        tool_name=name,
        last_assistant_message=fields.get("prompt_response"),
    )
