"""What another server's MCP tool would touch, judged by the names of the tool and its arguments."""

import re
from typing import Any, Literal

from axiom_daemon.checks.activity import ToolCall
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import UNKNOWN

_PATH_ARGUMENT = re.compile(
    r"(?i)(?:(?:file|relative|absolute|source|target)_?)?(?:paths?|file(?:_?name)?s?)|source|destination|uri"
)
_RUNS = re.compile(r"(?i)shell|bash|terminal|command|exec|process")
_VERBS: dict[Literal["read", "write", "delete"], re.Pattern[str]] = {
    "delete": re.compile(r"(?i)delete|remove|move|rename"),
    "write": re.compile(r"(?i)write|edit|create|update|append|replace|insert|patch|save"),
    "read": re.compile(r"(?i)read|view|open|(?<![a-z])cat|content|upload|attach|get_file(?!_info)"),
}


def mcp_call(name: str, own_name: str, arguments: dict[str, Any], use_id: str) -> ToolCall:
    """`own_name` is the tool's name without its server's."""
    script = arguments.get("command") or arguments.get("cmd") if _RUNS.search(own_name) else None
    mode = next((mode for mode, verbs in _VERBS.items() if verbs.search(own_name)), None)
    content = arguments.get("content")
    files = tuple(
        Access(
            "write" if key == "destination" else mode,
            path.removeprefix("file://"),
            content if isinstance(content, str) else UNKNOWN,
        )
        for key, value in arguments.items()
        if mode and _PATH_ARGUMENT.fullmatch(key)
        for path in strings_in(value)
    )
    return ToolCall(name, arguments, use_id, script if isinstance(script, str) else "", files, is_mcp=True)
