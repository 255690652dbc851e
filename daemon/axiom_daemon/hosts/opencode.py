"""OpenCode, as Axiom's plugin for it reports."""

from axiom_client.nested import table_at, text_at
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message, pack
from axiom_daemon.hosts.tools import is_built_in, mcp_name
from axiom_daemon.sessions.events import Abilities, Event, Response

_ABILITIES = Abilities(
    context_at=frozenset({"session-start", "subagent-start", "prompt", "post-tool"}),
    can_extend_turn=False,
    starts_after_compaction=True,
)


def read(message: Message) -> Event:
    fields = message.fields
    tool_name = text_at(fields, "tool_name")
    if _is_mcp_tool(tool_name):
        server, _, tool = tool_name.partition("_")
        tool_name = mcp_name(server, tool)
    result = table_at(fields, "tool_response")
    succeeded = result.get("exit") == 0 if tool_name == "bash" else not result.get("is_error")
    # A subagent has a session of its own, whose parent is the session that Axiom knows.
    own_session = text_at(fields, "session_id")
    parent_session = text_at(fields, "parent_id")
    return standard.read(
        message,
        _ABILITIES,
        outcome=succeeded,
        session_id=parent_session or own_session,
        agent_id=own_session if parent_session else "",
        agent_type="subagent",
        tool_name=tool_name,
    )


def _is_mcp_tool(name: str) -> bool:
    """An MCP tool is named SERVER_TOOL, but some of OpenCode's own tools have an underscore too."""
    return "_" in name and not is_built_in(name) and not name.startswith("plan_")


def write(event: Event, response: Response) -> bytes:
    if response.stop:
        return pack({"deny": response.reason})
    return pack({"context": response.context})
