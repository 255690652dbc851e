"""The hosts' built-in tools. Each gets the name that Claude Code has for it, so that one rule covers every host."""

import re
import shlex
from typing import Any

from axiom_client.nested import list_at, table_at, text_at
from axiom_client.protocol.tools import TOOLS
from axiom_daemon.checks.activity import ToolCall
from axiom_daemon.hosts.mcp_tools import mcp_call
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell import patch
from axiom_daemon.shell.access import Access, Replacement

_OTHER_NAMES = {
    "Bash": "bash Shell exec run_shell_command run_commands run_in_terminal run_command",
    "Read": "read view read_file read_files read_many_files read_code",
    "Write": "write create write_file create_file",
    "Edit": "edit editor replace StrReplace multiedit patch apply_patch write_code replace_string_in_file "
    "multi_replace_string_in_file insert_edit_into_file edit_notebook_file",
    "Delete": "delete_file",
    "Grep": "grep rg grep_search",
    "WebFetch": "webfetch web_fetch fetch_web_content fetch_webpage",
    "WebSearch": "websearch web_search google_web_search",
    "Agent": "task Task spawn_agent invoke_agent runSubagent",
    "ToolSearch": "tool_search",
}
_COMMON_NAMES = {name: common for common, names in _OTHER_NAMES.items() for name in names.split()}
_OUR_TOOL = re.compile(rf"mcp__(?:axiom|plugin_axiom_\w+?)__({'|'.join(TOOLS)})")
_PATH = "file_path filePath path notebook_path"
_OLD = "old_string oldString old_str old_text"
_NEW = "new_string newString new_str new_text new_source newCode code"
_CONTENT = "content contents file_text"


def is_built_in(name: str) -> bool:
    return name in _COMMON_NAMES


def mcp_name(server: str, tool: str) -> str:
    return f"mcp__{server}__{tool}"


def tool_call(name: str, arguments: dict[str, Any], use_id: str = "") -> ToolCall:
    """An MCP tool's name must already be in the form of `mcp_name`."""
    if ours := _OUR_TOOL.fullmatch(name):
        return ToolCall(name, arguments, use_id, is_mcp=True, axiom_tool=ours[1])
    if name.startswith("mcp__"):
        return mcp_call(name, name.rpartition("__")[2], arguments, use_id)
    name = _COMMON_NAMES.get(name, name)
    if name in ("Bash", "Monitor"):
        folder = _text(arguments, "workdir dir_path cwd working_directory")
        return ToolCall(name, arguments, use_id, _script(arguments), folder=folder)
    return ToolCall(name, arguments, use_id, files=_files(name, arguments), is_tool_search=name == "ToolSearch")


def _text(arguments: Any, names: str) -> str:
    return next(filter(None, (text_at(arguments, name) for name in names.split())), "")


def _script(arguments: dict[str, Any]) -> str:
    """Cline takes a list, and runs each command in a shell of its own."""
    commands = [
        each
        if isinstance(each, str)
        else " ".join([text_at(each, "command"), *map(shlex.quote, map(str, list_at(each, "args")))])
        for each in list_at(arguments, "commands")
    ]
    if len(commands) > 1:
        return "\n".join(f"(\n{each}\n)" for each in commands)
    return commands[0] if commands else _text(arguments, "command command_line commands cmd")


def _files(name: str, arguments: dict[str, Any]) -> tuple[Access, ...]:
    path = _text(arguments, _PATH)
    if name == "Grep":
        return _searched(arguments)
    if name == "Read":
        listed = [each for key in ("files", "file_paths", "paths", "include") for each in list_at(arguments, key)]
        paths = [path, *(each if isinstance(each, str) else _text(each, _PATH) for each in listed)]
        return tuple(Access("read", each) for each in paths if each)
    if name == "Delete":
        return (Access("delete", path),)
    if name not in ("Write", "Edit", "MultiEdit", "NotebookEdit"):
        return ()
    if text := "" if path else _text(arguments, "command input patch patchText"):
        return tuple(patch.accesses(text))
    edits = list_at(arguments, "edits") or list_at(arguments, "replacements") or [arguments]
    by_path: dict[str, list[Any]] = {}
    for edit in edits:
        by_path.setdefault(_text(edit, _PATH) or path, []).append(edit)
    return tuple(_written(each, list(map(table_at, edits))) for each, edits in by_path.items())


def _written(path: str, edits: list[dict[str, Any]]) -> Access:
    first = edits[0]
    if first.keys() & _CONTENT.split():
        return Access("write", path, _text(first, _CONTENT))
    if "new_text" in first and first.get("old_text") is None and first.get("insert_line") is None:
        return Access("write", path, text_at(first, "new_text"))
    replacements = tuple(
        Replacement(
            _text(each, _OLD), _text(each, _NEW), any(map(each.get, ("replace_all", "replaceAll", "allow_multiple")))
        )
        for each in edits
    )
    return Access("write", path, "\n".join(each.new for each in replacements), replacements=replacements)


def _searched(arguments: dict[str, Any]) -> tuple[Access, ...]:
    folders = list(strings_in(arguments.get("paths"))) or [_text(arguments, "path dir_path") or "."]
    glob = _text(arguments, "glob include include_pattern includePattern")
    paths = folders + [f"{folder}/{glob}" for folder in folders if glob and not glob.startswith("!")]
    is_shown = arguments.get("output_mode") not in ("files_with_matches", "count") and not arguments.get("names_only")
    return tuple(Access("read", each, is_recursive=True, is_shown=is_shown) for each in paths)
