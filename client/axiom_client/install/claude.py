"""Claude Code's configuration.

Everything goes in the user's own files. A project's `settings.json` is not loaded from a subfolder, an untracked
file is absent from a new worktree, and a tracked one would carry this machine's paths.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from axiom_client.install.hostfile import HostFile
from axiom_client.install.launcher import hook_command, is_our_command

NAME = "claude"
TITLE = "Claude Code"
_EVENTS = {
    "SessionStart": "session-start",
    "SubagentStart": "subagent-start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "pre-tool",
    "PostToolUse": "post-tool",
    "PostToolUseFailure": "post-tool",
    "SubagentStop": "subagent-end",
    "PreCompact": "pre-compact",
    "Stop": "turn-end",
    "SessionEnd": "session-end",
}
_TIMEOUT_SECONDS = 20
_APPROVAL = ("permissions", "allow"), "mcp__axiom"

Opener = Callable[[Path], HostFile]


def paths() -> tuple[Path, Path]:
    """The settings file, and the file that lists MCP servers."""
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    return Path(moved or Path.home() / ".claude", "settings.json"), Path(moved or Path.home(), ".claude.json")


def tools_are_approved(open_file: Opener) -> bool:
    allowed = open_file(paths()[0]).get(_APPROVAL[0])
    return isinstance(allowed, list) and _APPROVAL[1] in allowed


def install(open_file: Opener, *, approve_tools: bool) -> None:
    settings, servers = map(open_file, paths())
    for event, moment in _EVENTS.items():
        handler = {"type": "command", "command": hook_command(NAME, moment), "timeout": _TIMEOUT_SECONDS}
        if not any(handler in _handlers(group) for group in _groups(settings, event)):
            _drop_hooks(settings, event)
            settings.add_item(("hooks", event), {"hooks": [handler]}, f"add the {event} hook")
    if approve_tools:
        settings.add_item(*_APPROVAL, "pre-approve Axiom's MCP tools")
    arguments = ["-E", "-P", "-m", "axiom_client.mcp", "--only-in-projects"]
    # Without `alwaysLoad` the tools hide behind tool search, and agents do not think to look for them.
    server = {"type": "stdio", "command": sys.executable, "args": arguments, "alwaysLoad": True}
    servers.put(("mcpServers", "axiom"), server, "add the `axiom` MCP server")


def uninstall(file: HostFile) -> None:
    events = file.get(("hooks",))
    for event in events if isinstance(events, dict) else ():
        if _drop_hooks(file, event):
            file.changes.append(f"remove the {event} hook")
    if file.drop(("mcpServers", "axiom")):
        file.changes.append("remove the `axiom` MCP server")


def _groups(file: HostFile, event: str) -> list[Any]:
    groups = file.get(("hooks", event))
    return groups if isinstance(groups, list) else []


def _handlers(group: Any) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and is_our_command(handler.get("command"))


def _drop_hooks(file: HostFile, event: str) -> bool:
    """The user may have put a handler of their own in Axiom's group; that one stays."""
    before = file.text
    file.drop_items(
        ("hooks", event), _groups(file, event), lambda g: bool(_handlers(g)) and all(map(_is_ours, _handlers(g)))
    )
    for index, group in enumerate(_groups(file, event)):
        file.drop_items(("hooks", event, index, "hooks"), _handlers(group), _is_ours)
    return file.text != before
