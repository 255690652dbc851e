"""Claude Code."""

import re
from typing import Any

from axiom_daemon.hosts.delivery import BadPayload, Delivery, pack, parse_payload, text_of
from axiom_daemon.sessions.events import Event, Moment, Response, ToolCall

_MOMENTS: dict[str, Moment] = {
    "SessionStart": "session-start",
    "SubagentStart": "subagent-start",
    "PreToolUse": "pre-tool",
    "SessionEnd": "session-end",
}
_EVENT_NAMES = {moment: name for name, moment in _MOMENTS.items()}
_OUR_TOOL = re.compile(r"mcp__(?:axiom|plugin_axiom_\w+?)__(\w+)")


def read(delivery: Delivery) -> Event | None:
    """The event, or None for one that Axiom has no use for."""
    fields = parse_payload(delivery.payload)
    moment = _MOMENTS.get(text_of(fields, "hook_event_name"))
    if moment is None:
        return None
    if not text_of(fields, "cwd"):
        raise BadPayload("the host's message has no `cwd`")
    return Event(
        moment=moment,
        host="claude",
        host_pid=delivery.parent_pid,
        session=text_of(fields, "session_id") or f"pid-{delivery.parent_pid}",
        subagent=text_of(fields, "agent_id"),
        cwd=fields["cwd"],
        launch_folder=delivery.variables["CLAUDE_PROJECT_DIR"],
        source=text_of(fields, "source"),
        tool=_tool_call(fields) if "tool_name" in fields else None,
    )


def _tool_call(fields: dict[str, Any]) -> ToolCall:
    name, arguments = text_of(fields, "tool_name"), fields.get("tool_input")
    ours = _OUR_TOOL.fullmatch(name)
    return ToolCall(
        name, arguments if isinstance(arguments, dict) else {}, text_of(fields, "tool_use_id"), ours[1] if ours else ""
    )


def write(event: Event, response: Response) -> bytes:
    reply: dict[str, Any] = {"systemMessage": response.notice} if response.notice else {}
    if response.context:
        reply["hookSpecificOutput"] = {
            "hookEventName": _EVENT_NAMES[event.moment],
            "additionalContext": response.context,
        }
    return pack(reply)
