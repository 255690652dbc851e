"""What another server's MCP tool would touch, judged by the names of the tool and its arguments."""

import re
from typing import Any, Literal

from axiom_daemon.checks.activity import ToolCall
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import UNKNOWN

_Mode = Literal["read", "write", "delete"]

_PATH_ARGUMENT = re.compile(
    r"(?i)(?:(?:file|relative|absolute|source|target)_?)?(?:paths?|file(?:_?name)?s?)|source|destination|uri"
)
_RUNS_COMMANDS = re.compile(r"(?i)shell|bash|terminal|command|exec|process")
# The first mode whose verbs match the tool's name counts.
_VERBS: dict[_Mode, re.Pattern[str]] = {
    "delete": re.compile(r"(?i)delete|remove|move|rename"),
    "write": re.compile(r"(?i)write|edit|create|update|append|replace|insert|patch|save"),
    "read": re.compile(r"(?i)read|view|open|(?<![a-z])cat|content|upload|attach|get_file(?!_info)"),
}


def mcp_call(name: str, arguments: dict[str, Any], use_id: str) -> ToolCall:
    """Describe a call to another server's tool, with the script that it seems to run and the files that it names."""
    own_name = name.rpartition("__")[2]
    script = _script(own_name, arguments)
    files = _accesses(own_name, arguments)
    return ToolCall(name, arguments, use_id, script, files, is_mcp=True)


def _script(own_name: str, arguments: dict[str, Any]) -> str:
    if not _RUNS_COMMANDS.search(own_name):
        return ""
    script = arguments.get("command") or arguments.get("cmd")
    return script if isinstance(script, str) else ""


def _mode(own_name: str) -> _Mode | None:
    for mode, verbs in _VERBS.items():
        if verbs.search(own_name):
            return mode
    return None


def _accesses(own_name: str, arguments: dict[str, Any]) -> tuple[Access, ...]:
    tool_mode = _mode(own_name)
    if tool_mode is None:
        return ()
    content = arguments.get("content")
    if not isinstance(content, str):
        content = UNKNOWN
    accesses = []
    for argument, value in arguments.items():
        if not _PATH_ARGUMENT.fullmatch(argument):
            continue
        mode: _Mode = "write" if argument == "destination" else tool_mode
        for path in strings_in(value):
            accesses.append(Access(mode, path.removeprefix("file://"), content))
    return tuple(accesses)
