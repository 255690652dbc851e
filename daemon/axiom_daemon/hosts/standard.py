"""The hook format that Claude Code began, and that most hosts follow with changes of their own."""

from itertools import islice
from typing import Any

from axiom_client.nested import table_at, text_at
from axiom_daemon.hosts.delivery import Message, pack
from axiom_daemon.hosts.tools import tool_call
from axiom_daemon.secrets import strings_in
from axiom_daemon.sessions.events import Abilities, Event, Response

_OUTPUT_CHARACTERS = 4000


def read(message: Message, abilities: Abilities, *, outcome: bool | None = None, **changed: Any) -> Event:
    """`changed` holds the fields that this host names differently, under the standard names.

    `outcome` is whether a finished call succeeded; None if it was cut short, has only begun, or the host does not say.
    """
    fields, delivery = message.fields | changed, message.delivery
    arguments = fields.get("tool_input")
    return Event(
        moment=message.moment,
        host=message.host,
        abilities=abilities,
        route=delivery.host,
        hook_name=message.name,
        parent_pid=delivery.parent_pid,
        session=text_at(fields, "session_id") or f"pid-{delivery.parent_pid}",
        subagent=text_at(fields, "agent_id"),
        cwd=text_at(fields, "cwd"),
        launch_folders=(*changed.get("roots", ()), delivery.variables["CLAUDE_PROJECT_DIR"]),
        temp_folder=delivery.variables["TMPDIR"],
        source=text_at(fields, "source"),
        tool=tool_call(
            text_at(fields, "tool_name"),
            {"input": arguments} if isinstance(arguments, str) else table_at(arguments),
            text_at(fields, "tool_use_id"),
        ),
        is_extended=bool(fields.get("stop_hook_active")),
        succeeded=outcome is True,
        failed=outcome is False,
        output="\n".join(text[-_OUTPUT_CHARACTERS:] for text in islice(strings_in(fields.get("tool_response")), 5)),
        text=text_at(fields, "prompt" if message.moment == "prompt" else "last_assistant_message"),
        agent_type=text_at(fields, "agent_type"),
        transcript=text_at(fields, "transcript_path"),
    )


def write(event: Event, response: Response) -> bytes:
    """It never answers "allow", which would skip the user's own permission prompt."""
    reply: dict[str, Any] = {"systemMessage": response.notice} if response.notice else {}
    if response.stop == "continue":
        return pack(reply | {"decision": "block", "reason": response.reason})
    specific = {"additionalContext": response.context} if response.context else {}
    verdict = (
        {"permissionDecision": response.stop, "permissionDecisionReason": response.reason} if response.stop else {}
    )
    if specific or verdict:
        reply["hookSpecificOutput"] = {"hookEventName": event.hook_name} | specific | verdict
    if response.stop != "deny":
        return pack(reply)
    # On every channel at once, since each host heeds a different one.
    return pack(reply | verdict | {"decision": "block", "reason": response.reason}, response.reason, 2)
