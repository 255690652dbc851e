"""Cline's CLI."""

from axiom_client.nested import dig, list_at, text_at
from axiom_client.protocol.hosts import Moment
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message, pack
from axiom_daemon.sessions.events import Abilities, Event, Response

_ABILITIES = Abilities(context_at=frozenset({"pre-tool", "post-tool"}), can_extend_turn=False, denial_ends_run=True)
_OF_A_SUBAGENT: dict[Moment, Moment] = {
    "session-start": "subagent-start",
    "turn-end": "subagent-end",
    "session-end": "subagent-end",
}


def read(message: Message) -> Event:
    fields = message.fields
    is_subagent, call = bool(fields.get("parent_agent_id")), fields.get("tool_call") or fields.get("tool_result")
    name, roots = text_at(call, "name"), [each for each in list_at(fields, "workspaceRoots") if isinstance(each, str)]
    results = list_at(call, "output") or [dig(call, "output")]
    arguments = dig(call, "input")
    return standard.read(
        message._replace(moment=_OF_A_SUBAGENT.get(message.moment, message.moment)) if is_subagent else message,
        _ABILITIES,
        outcome=not any(dig(each, "success") is False for each in [dig(fields, "postToolUse"), *results]),
        session_id=dig(fields, "sessionContext", "rootSessionId") or fields.get("taskId"),
        agent_id=fields.get("agent_id") if is_subagent else "",
        agent_type="subagent",
        cwd=next(iter(roots), ""),
        roots=roots,
        source="resume" if fields.get("hookName") == "agent_resume" else "startup",
        tool_name=f"mcp__{name}" if "__" in name else name,
        # It also takes the bare value of a tool's one argument.
        tool_input=arguments if isinstance(arguments, dict) else dict.fromkeys(("commands", "files"), arguments),
        tool_use_id=dig(call, "id"),
        tool_response=results,
        prompt=dig(fields, "userPromptSubmit", "prompt"),
        last_assistant_message=dig(fields, "turn", "outputText"),
    )


def write(event: Event, response: Response) -> bytes:
    if response.stop:
        return pack({"cancel": True, "errorMessage": response.reason})
    return pack({"contextModification": response.context} if response.context else {})
