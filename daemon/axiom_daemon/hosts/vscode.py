"""Copilot's Local agent in VS Code, from its documentation."""

from axiom_client.nested import text_at
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message
from axiom_daemon.hosts.tools import mcp_name
from axiom_daemon.sessions.events import Abilities, Event

_ABILITIES = Abilities(
    context_at=frozenset({"session-start", "subagent-start", "pre-tool", "post-tool"}),
    can_ask=True,
    can_extend_turn=False,
    is_one_process=False,
    reports_exit_codes=False,
)


def read(message: Message) -> Event:
    fields = message.fields
    tool_name = text_at(fields, "tool_name")
    if tool_name.startswith("mcp_"):  # An MCP tool is named mcp_SERVER_TOOL.
        server, _, tool = tool_name.removeprefix("mcp_").partition("_")
        tool_name = mcp_name(server, tool)
    return standard.read(
        message,
        _ABILITIES,
        outcome=None if tool_name == "run_in_terminal" else True,
        session_id=fields.get("session_id") or fields.get("sessionId"),
        cwd=fields.get("cwd") or message.delivery.variables["PWD"],
        tool_name=tool_name,
    )
