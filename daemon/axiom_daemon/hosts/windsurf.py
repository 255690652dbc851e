"""Windsurf's Cascade, from its documentation."""

from axiom_client.nested import table_at, text_at
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import DENIAL_EXIT_CODE, Message, pack
from axiom_daemon.hosts.tools import mcp_name
from axiom_daemon.sessions.events import Abilities, Event, Response

_ABILITIES = Abilities(context_at=frozenset(), can_extend_turn=False, is_one_process=False, reports_exit_codes=False)


def read(message: Message) -> Event:
    info = table_at(message.fields, "tool_info")
    action = message.name.partition("_")[2]  # The event's name without its `pre_` or `post_`.
    if action == "mcp_tool_use":
        tool_name = mcp_name(text_at(info, "mcp_server_name"), text_at(info, "mcp_tool_name"))
        arguments = info.get("mcp_tool_arguments")
    else:
        tool_name = action
        arguments = info
    workspace = message.delivery.variables["PWD"]
    file_folder = text_at(info, "file_path").rpartition("/")[0]
    return standard.read(
        message,
        _ABILITIES,
        outcome=None if action == "run_command" else True,
        session_id=message.fields.get("trajectory_id"),
        cwd=info.get("cwd") or workspace,
        roots=[workspace, file_folder],
        tool_name=tool_name,
        tool_input=arguments,
        prompt=info.get("user_prompt"),
        last_assistant_message=info.get("response"),
    )


def write(event: Event, response: Response) -> bytes:
    if response.stop:
        return pack({}, response.reason, DENIAL_EXIT_CODE)
    return pack({})
