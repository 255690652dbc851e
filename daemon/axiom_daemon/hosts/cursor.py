"""Cursor, from its documentation."""

from typing import Any

from axiom_client.nested import dig, list_at, table_at, text_at
from axiom_client.protocol.tools import TOOLS
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import DENIAL_EXIT_CODE, Message, nested_json, pack
from axiom_daemon.hosts.tools import mcp_name
from axiom_daemon.sessions.events import Abilities, Event, Response

_ABILITIES = Abilities(context_at=frozenset({"session-start", "post-tool"}), is_one_process=False)


def read(message: Message) -> Event:
    fields = message.fields
    arguments = table_at(nested_json(fields.get("tool_input")))
    tool_name = text_at(fields, "tool_name")
    if tool_name.startswith("MCP:"):
        tool = tool_name.removeprefix("MCP:")
        tool_name = mcp_name(_guess_server(tool, arguments), tool)
    result = nested_json(fields.get("tool_output"))
    roots = [root for root in list_at(fields, "workspace_roots") if isinstance(root, str)]
    first_root = roots[0] if roots else ""
    return standard.read(
        message,
        _ABILITIES,
        outcome=_outcome(tool_name, result),
        session_id=fields.get("parent_conversation_id") or fields.get("conversation_id"),
        agent_id=fields.get("subagent_id"),
        agent_type=fields.get("subagent_type"),
        cwd=fields.get("cwd") or first_root,
        roots=roots,
        tool_name=tool_name,
        tool_input=arguments,
        tool_response=result,
        stop_hook_active=fields.get("loop_count") or fields.get("status") in ("aborted", "error"),
    )


def _guess_server(tool: str, arguments: dict[str, Any]) -> str:
    """Cursor does not name the server. A call is taken to be Axiom's if both its name and its arguments fit."""
    if tool in TOOLS and all(name in TOOLS[tool].__struct_fields__ for name in arguments):
        return "axiom"
    return "server"


def _outcome(tool_name: str, result: Any) -> bool | None:
    if tool_name != "Shell":
        return True
    exit_code = dig(result, "exitCode")
    if exit_code is None:
        return None
    return bool(exit_code == 0)


def write(event: Event, response: Response) -> bytes:
    if response.stop == "continue":
        return pack({"followup_message": response.reason})
    if response.stop:
        denial = {"permission": "deny", "user_message": response.reason, "agent_message": response.reason}
        return pack(denial, response.reason, DENIAL_EXIT_CODE)
    if response.context:
        return pack({"additional_context": response.context})
    return pack({})
