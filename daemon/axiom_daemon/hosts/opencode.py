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
    name, parent, result = text_at(fields, "tool_name"), text_at(fields, "parent_id"), table_at(fields, "tool_response")
    is_mcp = "_" in name and not is_built_in(name) and not name.startswith("plan_")
    return standard.read(
        message,
        _ABILITIES,
        outcome=result.get("exit") == 0 if name == "bash" else not result.get("is_error"),
        session_id=parent or fields.get("session_id"),
        agent_id=parent and fields.get("session_id"),
        agent_type="subagent",
        tool_name=mcp_name(*name.split("_", 1)) if is_mcp else name,
    )


def write(event: Event, response: Response) -> bytes:
    return pack({"deny": response.reason} if response.stop else {"context": response.context})
