"""Cline's CLI."""

from axiom_client.nested import dig, list_at, text_at
from axiom_client.protocol.hosts import Moment
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message, pack
from axiom_daemon.sessions.events import Abilities, Event, Response

_ABILITIES = Abilities(context_at=frozenset({"pre-tool", "post-tool"}), can_extend_turn=False, denial_ends_run=True)
# A subagent fires the same events as a session does.
_SUBAGENT_MOMENTS: dict[Moment, Moment] = {
    "session-start": "subagent-start",
    "turn-end": "subagent-end",
    "session-end": "subagent-end",
}


def read(message: Message) -> Event:
    fields = message.fields
    is_subagent = bool(fields.get("parent_agent_id"))
    if is_subagent and message.moment in _SUBAGENT_MOMENTS:
        message = message._replace(moment=_SUBAGENT_MOMENTS[message.moment])
    roots = [root for root in list_at(fields, "workspaceRoots") if isinstance(root, str)]

    call = fields.get("tool_call") or fields.get("tool_result")
    tool_name = text_at(call, "name")
    if "__" in tool_name:  # An MCP tool is named SERVER__TOOL.
        tool_name = f"mcp__{tool_name}"
    arguments = dig(call, "input")
    if not isinstance(arguments, dict):  # Cline also takes the bare value of a tool's one argument.
        arguments = {"commands": arguments, "files": arguments}
    results = list_at(call, "output") or [dig(call, "output")]
    reports = [fields.get("postToolUse"), *results]
    has_failed = any(dig(report, "success") is False for report in reports)

    return standard.read(
        message,
        _ABILITIES,
        outcome=not has_failed,
        session_id=dig(fields, "sessionContext", "rootSessionId") or fields.get("taskId"),
        agent_id=fields.get("agent_id") if is_subagent else "",
        agent_type="subagent",
        cwd=roots[0] if roots else "",
        roots=roots,
        source="resume" if fields.get("hookName") == "agent_resume" else "startup",
        tool_name=tool_name,
        tool_input=arguments,
        tool_use_id=dig(call, "id"),
        tool_response=results,
        prompt=dig(fields, "userPromptSubmit", "prompt"),
        last_assistant_message=dig(fields, "turn", "outputText"),
    )


def write(event: Event, response: Response) -> bytes:
    if response.stop:
        return pack({"cancel": True, "errorMessage": response.reason})
    if response.context:
        return pack({"contextModification": response.context})
    return pack({})
