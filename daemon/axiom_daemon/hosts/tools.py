"""The hosts' built-in tools. Each gets the name that Claude Code has for it, so that one rule covers every host."""

import re
import shlex
from typing import Any

from axiom_client.nested import first_text, list_at, table_at, text_at
from axiom_client.protocol.tools import TOOLS
from axiom_daemon.checks.activity import ToolCall
from axiom_daemon.hosts.mcp_tools import mcp_call
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell import patch
from axiom_daemon.shell.access import Access, Replacement

# For each of Claude Code's tools, the other hosts' names for the same tool.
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
_WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")

# The hosts' names for each kind of argument.
_SCRIPT_KEYS = ("command", "command_line", "commands", "cmd")
_FOLDER_KEYS = ("workdir", "dir_path", "cwd", "working_directory")
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path")
_PATH_LIST_KEYS = ("files", "file_paths", "paths", "include")
_PATCH_KEYS = ("command", "input", "patch", "patchText")
_CONTENT_KEYS = ("content", "contents", "file_text")
_OLD_TEXT_KEYS = ("old_string", "oldString", "old_str", "old_text")
_NEW_TEXT_KEYS = ("new_string", "newString", "new_str", "new_text", "new_source", "newCode", "code")
_REPLACE_ALL_KEYS = ("replace_all", "replaceAll", "allow_multiple")
_SEARCH_FOLDER_KEYS = ("path", "dir_path")
_SEARCH_GLOB_KEYS = ("glob", "include", "include_pattern", "includePattern")


def is_built_in(name: str) -> bool:
    """Whether this is another host's name for one of Claude Code's tools."""
    return name in _COMMON_NAMES


def mcp_name(server: str, tool: str) -> str:
    """Name an MCP tool as Claude Code does."""
    return f"mcp__{server}__{tool}"


def tool_call(name: str, arguments: dict[str, Any], use_id: str = "") -> ToolCall:
    """Describe any host's tool call, with the script that it runs or the files that it touches.

    An MCP tool's name must already be in the form of `mcp_name`.
    """
    if our_tool := _OUR_TOOL.fullmatch(name):
        return ToolCall(name, arguments, use_id, is_mcp=True, axiom_tool=our_tool[1])
    if name.startswith("mcp__"):
        return mcp_call(name, arguments, use_id)
    name = _COMMON_NAMES.get(name, name)
    if name in ("Bash", "Monitor"):
        return ToolCall(name, arguments, use_id, script=_script(arguments), folder=first_text(arguments, _FOLDER_KEYS))
    return ToolCall(name, arguments, use_id, files=_accesses(name, arguments), is_tool_search=name == "ToolSearch")


def _script(arguments: dict[str, Any]) -> str:
    # Cline takes a list, and runs each command in a shell of its own.
    commands = [_command_line(command) for command in list_at(arguments, "commands")]
    if not commands:
        return first_text(arguments, _SCRIPT_KEYS)
    if len(commands) == 1:
        return commands[0]
    return "\n".join(f"(\n{command}\n)" for command in commands)


def _command_line(command: Any) -> str:
    """One of Cline's commands is either a line of shell, or an object with a program and its arguments."""
    if isinstance(command, str):
        return command
    quoted_arguments = [shlex.quote(str(argument)) for argument in list_at(command, "args")]
    return " ".join([text_at(command, "command"), *quoted_arguments])


def _accesses(name: str, arguments: dict[str, Any]) -> tuple[Access, ...]:
    if name == "Grep":
        return _searches(arguments)
    if name == "Read":
        return _reads(arguments)
    if name == "Delete":
        return (Access("delete", first_text(arguments, _PATH_KEYS)),)
    if name in _WRITING_TOOLS:
        return _writes(arguments)
    return ()


def _searches(arguments: dict[str, Any]) -> tuple[Access, ...]:
    folders = list(strings_in(arguments.get("paths")))
    if not folders:
        folders = [first_text(arguments, _SEARCH_FOLDER_KEYS) or "."]
    paths = list(folders)
    glob = first_text(arguments, _SEARCH_GLOB_KEYS)
    if glob and not glob.startswith("!"):
        paths += [f"{folder}/{glob}" for folder in folders]
    hides_content = arguments.get("output_mode") in ("files_with_matches", "count") or arguments.get("names_only")
    return tuple(Access("read", path, is_recursive=True, is_shown=not hides_content) for path in paths)


def _reads(arguments: dict[str, Any]) -> tuple[Access, ...]:
    paths = [first_text(arguments, _PATH_KEYS)]
    for key in _PATH_LIST_KEYS:
        for item in list_at(arguments, key):
            paths.append(item if isinstance(item, str) else first_text(item, _PATH_KEYS))
    return tuple(Access("read", path) for path in paths if path)


def _writes(arguments: dict[str, Any]) -> tuple[Access, ...]:
    """A call that writes holds a patch, a list of edits that may each name a file, or a single edit."""
    default_path = first_text(arguments, _PATH_KEYS)
    patch_text = first_text(arguments, _PATCH_KEYS)
    if patch_text and not default_path:
        return tuple(patch.accesses(patch_text))
    edits = list_at(arguments, "edits") or list_at(arguments, "replacements") or [arguments]
    edits_by_path: dict[str, list[dict[str, Any]]] = {}
    for edit in edits:
        path = first_text(edit, _PATH_KEYS) or default_path
        edits_by_path.setdefault(path, []).append(table_at(edit))
    return tuple(_write_to(path, file_edits) for path, file_edits in edits_by_path.items())


def _write_to(path: str, edits: list[dict[str, Any]]) -> Access:
    """Describe the edits to one file, which either give its whole content or replace parts of it."""
    first = edits[0]
    if any(key in first for key in _CONTENT_KEYS):
        return Access("write", path, first_text(first, _CONTENT_KEYS))
    # Cline's editor writes the whole file when it is given nothing to replace and nowhere to insert.
    if "new_text" in first and first.get("old_text") is None and first.get("insert_line") is None:
        return Access("write", path, text_at(first, "new_text"))
    replacements = tuple(_replacement(edit) for edit in edits)
    new_text = "\n".join(replacement.new for replacement in replacements)
    return Access("write", path, new_text, replacements=replacements)


def _replacement(edit: dict[str, Any]) -> Replacement:
    return Replacement(
        old=first_text(edit, _OLD_TEXT_KEYS),
        new=first_text(edit, _NEW_TEXT_KEYS),
        everywhere=any(edit.get(key) for key in _REPLACE_ALL_KEYS),
    )
