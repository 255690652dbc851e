"""Copilot CLI, and VS Code's sessions that share its runtime."""

import re
from typing import Any

from axiom_client.nested import first_text, text_at
from axiom_daemon.hosts import standard, transcripts
from axiom_daemon.hosts.delivery import Message, nested_json, pack
from axiom_daemon.hosts.tools import mcp_name
from axiom_daemon.sessions.events import Abilities, Event, Response

# Copilot's documentation says that the prompt hook's output is ignored.
_ABILITIES = Abilities(context_at=frozenset({"session-start", "subagent-start", "pre-tool", "post-tool"}), can_ask=True)
_ABILITIES_THROUGH_CLAUDE = Abilities(context_at=frozenset({"pre-tool"}))
_EXIT_CODE = re.compile(r"exit code (-?\d+)>\s*\Z")
# The exit code ends a command's output, so only this much of the end is searched.
_EXIT_CODE_CHARACTERS = 200


def read(message: Message) -> Event | None:
    """Read a message in Copilot's own format or, if it came through Claude Code's hook entry, in that format."""
    fields = message.fields
    subagent = text_at(fields, "agentId")
    if message.moment == "turn-end" and subagent:  # `subagentStop` follows.
        return None

    def either(own_name: str, claude_name: str) -> Any:
        return fields.get(own_name, fields.get(claude_name))

    tool_name = str(either("toolName", "tool_name") or "")
    if "-" in tool_name:  # An MCP tool is named SERVER-TOOL.
        server, _, tool = tool_name.rpartition("-")
        tool_name = mcp_name(server, tool)
    result = either("toolResult", "tool_result")
    transcript = str(either("transcriptPath", "transcript_path") or "")
    last_message = transcripts.last_reply(transcript) if message.moment == "turn-end" else fields.get("response")
    abilities = _ABILITIES_THROUGH_CLAUDE if message.delivery.host == "claude" else _ABILITIES

    return standard.read(
        message,
        abilities,
        outcome=_outcome(tool_name, result),
        session_id=fields.get("parentAgentId") or either("sessionId", "session_id"),
        agent_id=subagent,
        agent_type=fields.get("agentType"),
        source="resume" if fields.get("source") == "resume" else "startup",
        tool_name=tool_name,
        tool_input=nested_json(either("toolArgs", "tool_input")),
        tool_response=result,
        transcript_path=transcript,
        last_assistant_message=last_message,
    )


def _outcome(tool_name: str, result: Any) -> bool | None:
    if first_text(result, ("resultType", "result_type")) != "success":
        return False
    if tool_name.lower() != "bash":
        return True
    output = first_text(result, ("textResultForLlm", "text_result_for_llm"))
    if exit_code := _EXIT_CODE.search(output[-_EXIT_CODE_CHARACTERS:]):
        return exit_code[1] == "0"
    return None


def write(event: Event, response: Response) -> bytes:
    if response.stop == "ask":
        return pack({"permissionDecision": "ask", "permissionDecisionReason": response.reason})
    if response.stop:
        return standard.write(event, response)
    if response.context:
        return pack({"additionalContext": response.context})
    return pack({})
