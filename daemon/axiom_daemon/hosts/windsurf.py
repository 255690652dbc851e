"""Windsurf's Cascade, from its documentation."""

from axiom_client.nested import table_at, text_at
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message, pack
from axiom_daemon.hosts.tools import mcp_name
from axiom_daemon.sessions.events import Abilities, Event, Response

_ABILITIES = Abilities(context_at=frozenset(), can_extend_turn=False, is_one_process=False, reports_exit_codes=False)


def read(message: Message) -> Event:
    info, action = table_at(message.fields, "tool_info"), message.name.partition("_")[2]
    is_mcp, workspace = action == "mcp_tool_use", message.delivery.variables["PWD"]
    return standard.read(
        message,
        _ABILITIES,
        outcome=None if action == "run_command" else True,
        session_id=message.fields.get("trajectory_id"),
        cwd=info.get("cwd") or workspace,
        roots=[workspace, text_at(info, "file_path").rpartition("/")[0]],
        tool_name=mcp_name(text_at(info, "mcp_server_name"), text_at(info, "mcp_tool_name")) if is_mcp else action,
        tool_input=info.get("mcp_tool_arguments") if is_mcp else info,
        prompt=info.get("user_prompt"),
        last_assistant_message=info.get("response"),
    )


def write(event: Event, response: Response) -> bytes:
    return pack({}, response.reason, 2) if response.stop else pack({})
