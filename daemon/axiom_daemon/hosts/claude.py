"""Claude Code."""

import os
import re
from itertools import islice
from typing import Any

from axiom_daemon.guard.activity import ToolCall
from axiom_daemon.hosts.delivery import BadPayload, Delivery, pack, parse_payload, text_of
from axiom_daemon.hosts.mcp_tools import mcp_call
from axiom_daemon.secrets import strings_in
from axiom_daemon.sessions.events import Event, Moment, Response
from axiom_daemon.shell.files import Access, Replacement

_MOMENTS: dict[str, Moment] = {
    "SessionStart": "session-start",
    "SubagentStart": "subagent-start",
    "UserPromptSubmit": "prompt",
    "Stop": "turn-end",
    "PreToolUse": "pre-tool",
    "PostToolUse": "post-tool",
    "PostToolUseFailure": "post-tool",
    "SubagentStop": "subagent-end",
    "PreCompact": "pre-compact",
    "SessionEnd": "session-end",
}
_EVENT_NAMES = {moment: name for name, moment in reversed(_MOMENTS.items())}
_OUTPUT_CHARACTERS = 4000
_OUR_TOOL = re.compile(r"mcp__(?:axiom|plugin_axiom_\w+?)__(\w+)")


def read(delivery: Delivery) -> Event | None:
    """The event, or None for one that Axiom has no use for."""
    fields = parse_payload(delivery.payload)
    moment = _MOMENTS.get(text_of(fields, "hook_event_name"))
    if moment is None:
        return None
    if not text_of(fields, "cwd"):
        raise BadPayload("the host's message has no `cwd`")
    arguments = _object(fields.get("tool_input"))
    failed = fields["hook_event_name"] == "PostToolUseFailure"
    moved = delivery.variables["CLAUDE_CONFIG_DIR"]
    files = (
        (f"{moved}/settings.json", f"{moved}/.claude.json") if moved else ("~/.claude/settings.json", "~/.claude.json")
    )
    return Event(
        moment=moment,
        host="claude",
        host_pid=delivery.parent_pid,
        host_files=tuple(map(os.path.expanduser, files)),
        session=text_of(fields, "session_id") or f"pid-{delivery.parent_pid}",
        subagent=text_of(fields, "agent_id"),
        cwd=fields["cwd"],
        launch_folder=delivery.variables["CLAUDE_PROJECT_DIR"],
        temp_folder=delivery.variables["TMPDIR"],
        source=text_of(fields, "source"),
        tool=tool_call(text_of(fields, "tool_name"), arguments, text_of(fields, "tool_use_id")),
        is_extended=bool(fields.get("stop_hook_active")),
        succeeded=not failed and _has_succeeded(arguments, _object(fields.get("tool_response"))),
        failed=failed,
        output="\n".join(text[-_OUTPUT_CHARACTERS:] for text in islice(strings_in(fields.get("tool_response")), 5)),
        text=text_of(fields, "prompt") or text_of(fields, "last_assistant_message"),
        agent_type=text_of(fields, "agent_type"),
        transcript=text_of(fields, "transcript_path"),
    )


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _has_succeeded(arguments: dict[str, Any], response: dict[str, Any]) -> bool:
    """A failed call has an event of its own. This one also reports calls that were cut short or have only begun."""
    unfinished = ("interrupted", "isError", "is_error", "backgroundTaskId", "returnCodeInterpretation")
    return not arguments.get("run_in_background") and not any(map(response.get, unfinished))


def tool_call(name: str, arguments: dict[str, Any], use_id: str = "") -> ToolCall:
    if ours := _OUR_TOOL.fullmatch(name):
        return ToolCall(name, arguments, use_id, is_mcp=True, axiom_tool=ours[1])
    if name.startswith("mcp__"):
        return mcp_call(name, name.rpartition("__")[2], arguments, use_id)
    script = text_of(arguments, "command") if name in ("Bash", "Monitor") else ""
    return ToolCall(name, arguments, use_id, script, _files(name, arguments), is_tool_search=name == "ToolSearch")


def _files(name: str, arguments: dict[str, Any]) -> tuple[Access, ...]:
    path = text_of(arguments, "file_path") or text_of(arguments, "notebook_path")
    if name == "Grep":
        folder, glob = text_of(arguments, "path") or ".", text_of(arguments, "glob")
        paths = [folder, f"{folder}/{glob}"] if glob and not glob.startswith("!") else [folder]
        is_shown = arguments.get("output_mode") not in ("files_with_matches", "count")
        return tuple(Access("read", each, is_recursive=True, is_shown=is_shown) for each in paths)
    if name == "Write":
        return (Access("write", path, text_of(arguments, "content")),)
    if name in ("Edit", "MultiEdit", "NotebookEdit"):
        edits = arguments.get("edits")
        replacements = tuple(
            Replacement(
                text_of(e, "old_string"),
                text_of(e, "new_string") or text_of(e, "new_source"),
                bool(e.get("replace_all")),
            )
            for e in map(_object, edits if isinstance(edits, list) else [arguments])
        )
        return (Access("write", path, "\n".join(each.new for each in replacements), replacements=replacements),)
    return (Access("read", path),) if name == "Read" else ()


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
        reply["hookSpecificOutput"] = (
            {"hookEventName": _EVENT_NAMES[event.moment] + "Failure" * event.failed} | specific | verdict
        )
    if response.stop != "deny":
        return pack(reply)
    # On every channel at once, since other hosts run Claude Code's hooks and each heeds a different one.
    return pack(reply | verdict | {"decision": "block", "reason": response.reason}, response.reason, 2)
