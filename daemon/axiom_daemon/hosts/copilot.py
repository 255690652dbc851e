"""Copilot CLI, and VS Code's sessions that share its runtime."""

import re
from typing import Any

from axiom_client.nested import text_at
from axiom_daemon.hosts import standard, transcripts
from axiom_daemon.hosts.delivery import Message, nested_json, pack
from axiom_daemon.hosts.tools import mcp_name
from axiom_daemon.sessions.events import Abilities, Event, Response

# Its documentation says that the prompt hook's output is ignored.
_ABILITIES = Abilities(context_at=frozenset({"session-start", "subagent-start", "pre-tool", "post-tool"}), can_ask=True)
_THROUGH_CLAUDE = Abilities(context_at=frozenset({"pre-tool"}))
_EXIT_CODE = re.compile(r"exit code (-?\d+)>\s*\Z")


def read(message: Message) -> Event | None:
    fields = message.fields

    def either(own: str, claudes: str) -> Any:
        return fields.get(own, fields.get(claudes))

    subagent, name = text_at(fields, "agentId"), str(either("toolName", "tool_name") or "")
    if message.moment == "turn-end" and subagent:  # `subagentStop` follows.
        return None
    result, transcript = either("toolResult", "tool_result"), str(either("transcriptPath", "transcript_path") or "")
    return standard.read(
        message,
        _THROUGH_CLAUDE if message.delivery.host == "claude" else _ABILITIES,
        outcome=_outcome(name, result),
        session_id=fields.get("parentAgentId") or either("sessionId", "session_id"),
        agent_id=subagent,
        agent_type=fields.get("agentType"),
        source="resume" if fields.get("source") == "resume" else "startup",
        tool_name=mcp_name(*name.rsplit("-", 1)) if "-" in name else name,
        tool_input=nested_json(either("toolArgs", "tool_input")),
        tool_response=result,
        transcript_path=transcript,
        last_assistant_message=transcripts.last_reply(transcript)
        if message.moment == "turn-end"
        else fields.get("response"),
    )


def _outcome(name: str, result: Any) -> bool | None:
    if (text_at(result, "resultType") or text_at(result, "result_type")) != "success":
        return False
    if name.lower() != "bash":
        return True
    code = _EXIT_CODE.search((text_at(result, "textResultForLlm") or text_at(result, "text_result_for_llm"))[-200:])
    return code[1] == "0" if code else None


def write(event: Event, response: Response) -> bytes:
    if response.stop == "ask":
        return pack({"permissionDecision": "ask", "permissionDecisionReason": response.reason})
    if response.stop:
        return standard.write(event, response)
    return pack({"additionalContext": response.context} if response.context else {})
