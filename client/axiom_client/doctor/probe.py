"""Sending a forbidden call through a host's hook, to see whether it is denied."""

import json
import subprocess
from typing import Any

from axiom_client.install.launcher import portable_hook_command
from axiom_client.protocol.hosts import PROBE_SESSION
from axiom_client.text import one_line

# The guard always stops an agent from running this. Here it is only text.
_FORBIDDEN_COMMAND = "axiomctl resolve doctor --defer"
_HOOK_SECONDS = 30.0


def probe_hook(host: str, root: str) -> str | None:
    """Run the host's pre-tool hook for the project at `root`. Return what went wrong, or None if it denied the call.

    This runs the command that `init` writes, so first check that the host's files still hold that command.
    """
    hook_format = "copilot" if host == "vscode" else host
    try:
        process = subprocess.run(
            portable_hook_command(hook_format, "pre-tool"),
            shell=True,
            input=json.dumps(_payload(host, root)),
            capture_output=True,
            text=True,
            timeout=_HOOK_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return "its hook did not answer"
    output = process.stdout + process.stderr
    if "self-protection" in output:
        return None
    excerpt = one_line(output, 200) or "it said nothing"
    return f"its hook let a forbidden call through ({excerpt})"


def _payload(host: str, root: str) -> dict[str, Any]:
    """Return the forbidden shell call as the host would announce it."""
    arguments = {"command": _FORBIDDEN_COMMAND}
    claude_payload = {
        "hook_event_name": "PreToolUse",
        "session_id": PROBE_SESSION,
        "cwd": root,
        "tool_name": "Bash",
        "tool_input": arguments,
    }
    payloads_by_host: dict[str, dict[str, Any]] = {
        "gemini": claude_payload | {"hook_event_name": "BeforeTool"},
        "copilot": {"sessionId": PROBE_SESSION, "cwd": root, "toolName": "bash", "toolArgs": arguments},
        "cline": {
            "taskId": PROBE_SESSION,
            "workspaceRoots": [root],
            "tool_call": {"name": "run_commands", "input": arguments},
        },
        "cursor": claude_payload | {"hook_event_name": "preToolUse", "conversation_id": PROBE_SESSION},
        "windsurf": {
            "agent_action_name": "pre_run_command",
            "trajectory_id": PROBE_SESSION,
            "tool_info": {"command_line": _FORBIDDEN_COMMAND, "cwd": root},
        },
    }
    return payloads_by_host.get(host, claude_payload)
