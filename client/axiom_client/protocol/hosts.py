"""The agent hosts, and what each calls the moments at which Axiom's hook runs."""

from typing import Literal, get_args

Moment = Literal[
    "session-start",
    "subagent-start",
    "prompt",
    "pre-tool",
    "post-tool",
    "turn-end",
    "subagent-end",
    "pre-compact",
    "session-end",
]
MOMENTS: tuple[Moment, ...] = get_args(Moment)
# `doctor`'s test call comes from this session, and leaves no trace.
PROBE_SESSION = "axiom-doctor"
TITLES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "copilot": "Copilot CLI",
    "opencode": "OpenCode",
    "cline": "Cline",
    "cursor": "Cursor",
    "windsurf": "Windsurf",
    "devin": "Devin",
    "vscode": "Copilot in VS Code",
}
_COMMON: dict[str, Moment] = {
    "SessionStart": "session-start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "pre-tool",
    "PostToolUse": "post-tool",
    "Stop": "turn-end",
    "SessionEnd": "session-end",
}
_CODEX: dict[str, Moment] = {
    **_COMMON,
    "SubagentStart": "subagent-start",
    "SubagentStop": "subagent-end",
    "PreCompact": "pre-compact",
}
# The moment for each of a host's event names. OpenCode has no hook entries, and VS Code reads Copilot's.
EVENTS: dict[str, dict[str, Moment]] = {
    "claude": {**_CODEX, "PostToolUseFailure": "post-tool"},
    "codex": _CODEX,
    "gemini": {
        "SessionStart": "session-start",
        "BeforeAgent": "prompt",
        "BeforeTool": "pre-tool",
        "AfterTool": "post-tool",
        "AfterAgent": "turn-end",
        "PreCompress": "pre-compact",
        "SessionEnd": "session-end",
    },
    "copilot": {
        "sessionStart": "session-start",
        "subagentStart": "subagent-start",
        "userPromptSubmitted": "prompt",
        "preToolUse": "pre-tool",
        "postToolUse": "post-tool",
        "postToolUseFailure": "post-tool",
        "agentStop": "turn-end",
        "subagentStop": "subagent-end",
        "preCompact": "pre-compact",
        "sessionEnd": "session-end",
    },
    "cline": {
        "TaskStart": "session-start",
        "TaskResume": "session-start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "pre-tool",
        "PostToolUse": "post-tool",
        "TaskComplete": "turn-end",
        "TaskCancel": "turn-end",
        "TaskError": "turn-end",
        "SessionShutdown": "session-end",
    },
    "cursor": {
        "sessionStart": "session-start",
        "subagentStart": "subagent-start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "pre-tool",
        "postToolUse": "post-tool",
        "stop": "turn-end",
        "subagentStop": "subagent-end",
        "preCompact": "pre-compact",
        "sessionEnd": "session-end",
    },
    "windsurf": {
        "pre_user_prompt": "prompt",
        "pre_read_code": "pre-tool",
        "pre_write_code": "pre-tool",
        "pre_run_command": "pre-tool",
        "pre_mcp_tool_use": "pre-tool",
        "post_write_code": "post-tool",
        "post_run_command": "post-tool",
        "post_mcp_tool_use": "post-tool",
        "post_cascade_response": "turn-end",
    },
    "devin": {**_COMMON, "PostCompaction": "pre-compact"},
}
