"""Cursor, from its documentation."""

from axiom_client.nested import dig, list_at, table_at, text_at
from axiom_client.protocol.tools import TOOLS
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message, nested_json, pack
from axiom_daemon.hosts.tools import mcp_name
from axiom_daemon.sessions.events import Abilities, Event, Response

_ABILITIES = Abilities(context_at=frozenset({"session-start", "post-tool"}), is_one_process=False)


def read(message: Message) -> Event:
    fields = message.fields
    name, arguments = text_at(fields, "tool_name"), table_at(nested_json(fields.get("tool_input")))
    if name.startswith("MCP:"):  # The server is not named.
        tool = TOOLS.get(name[4:])
        name = mcp_name("axiom" if tool and arguments.keys() <= set(tool.__struct_fields__) else "server", name[4:])
    roots = [each for each in list_at(fields, "workspace_roots") if isinstance(each, str)]
    result = nested_json(fields.get("tool_output"))
    code = dig(result, "exitCode")
    return standard.read(
        message,
        _ABILITIES,
        outcome=(None if code is None else code == 0) if name == "Shell" else True,
        session_id=fields.get("parent_conversation_id") or fields.get("conversation_id"),
        agent_id=fields.get("subagent_id"),
        agent_type=fields.get("subagent_type"),
        cwd=fields.get("cwd") or next(iter(roots), ""),
        roots=roots,
        tool_name=name,
        tool_input=arguments,
        tool_response=result,
        stop_hook_active=fields.get("loop_count") or fields.get("status") in ("aborted", "error"),
    )


def write(event: Event, response: Response) -> bytes:
    if response.stop == "continue":
        return pack({"followup_message": response.reason})
    if response.stop:
        denial = {"permission": "deny", "user_message": response.reason, "agent_message": response.reason}
        return pack(denial, response.reason, 2)
    return pack({"additional_context": response.context} if response.context else {})
