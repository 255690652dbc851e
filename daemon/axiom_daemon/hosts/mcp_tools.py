"""What another server's MCP tool would touch, judged by the names of the tool and its arguments."""

import re
from typing import Any, Literal

from msgspec.structs import replace

from axiom_client.nested import first_text, list_at, table_at
from axiom_daemon.checks.activity import ToolCall
from axiom_daemon.hosts.edits import has_text, write_to
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell.access import Access

_Mode = Literal["read", "write", "delete"]

_PATH_ARGUMENT = re.compile(
    r"(?i)(?:(?:file|relative|absolute|source|target)_?)?(?:paths?|file(?:_?name)?s?)|source|destination|uri"
)
_RUNS_COMMANDS = re.compile(r"(?i)shell|bash|terminal|command|exec|process|keys|call_aws")
_SCRIPT_KEYS = ("command", "cmd", "cli_command", "input", "keys")
_DELETES_DOCUMENTS = re.compile(r"(?i)delete[_-]?many")
_COMMITS = re.compile(r"(?i)push|(?:create|update|delete)\w*file")
_STATEMENT_KEYS = ("sql", "statement", "statements", "sqlStatements")
_QUERY_KEYS = ("query", "command", "input")
_ABOUT_A_DATABASE = re.compile(
    r"(?i)sql|postgres|database|db|supabase|neon|mongo|redis|snowflake|query|clickhouse|process"
)
_RUNS_NO_STATEMENT = re.compile(r"(?i)search|docs|explain|analy[sz]e|migration|format|validate")
# The first mode whose verbs match the tool's name counts.
_VERBS: dict[_Mode, re.Pattern[str]] = {
    "delete": re.compile(r"(?i)delete|remove|move|rename"),
    "write": re.compile(r"(?i)write|edit|create|update|append|replace|insert|patch|save"),
    "read": re.compile(r"(?i)read|view|open|(?<![a-z])cat|content|upload|attach|get_file(?!_info)"),
}


def mcp_call(name: str, arguments: dict[str, Any], use_id: str) -> ToolCall:
    """Describe a call to another server's tool, with the script that it seems to run and the files that it names."""
    own_name = name.rpartition("__")[2]
    if _is_about_a_hosted_repository(arguments):
        branch = first_text(arguments, ("branch",)) if _COMMITS.search(own_name) else ""
        return ToolCall(name, arguments, use_id, is_mcp=True, remote_branch=branch)
    script = first_text(arguments, _SCRIPT_KEYS) if _RUNS_COMMANDS.search(own_name) else ""
    files = _accesses(own_name, arguments)
    return ToolCall(name, arguments, use_id, script, files, is_mcp=True, statements=_statements(name, arguments))


def _is_about_a_hosted_repository(arguments: dict[str, Any]) -> bool:
    """Say whether a call's paths are in a repository on GitHub or GitLab, and so are not this machine's."""
    is_on_gitlab = "project_id" in arguments and ("branch" in arguments or "ref" in arguments)
    return is_on_gitlab or ("owner" in arguments and "repo" in arguments)


def _statements(name: str, arguments: dict[str, Any]) -> str:
    if _RUNS_NO_STATEMENT.search(name.rpartition("__")[2]):
        return ""
    keys = _STATEMENT_KEYS + (_QUERY_KEYS if _ABOUT_A_DATABASE.search(name) else ())
    given = arguments | table_at(arguments, "params")
    if _DELETES_DOCUMENTS.search(name) and "collection" in given and not given.get("filter"):
        return "db.collection.deleteMany({})"
    return ";\n".join(text for key in keys for text in strings_in(given.get(key)))


def _mode(own_name: str) -> _Mode | None:
    for mode, verbs in _VERBS.items():
        if verbs.search(own_name):
            return mode
    return None


def _accesses(own_name: str, arguments: dict[str, Any]) -> tuple[Access, ...]:
    tool_mode = _mode(own_name)
    if tool_mode is None:
        return ()
    if arguments.get("dryRun") or arguments.get("dry_run"):
        tool_mode = "read"
    edits = [edit for edit in map(table_at, list_at(arguments, "edits") or [arguments]) if has_text(edit)]
    accesses = []
    for argument, value in arguments.items():
        if not _PATH_ARGUMENT.fullmatch(argument):
            continue
        mode: _Mode = "write" if argument == "destination" else tool_mode
        for written in strings_in(value):
            path = written.removeprefix("file://")
            if mode == "write" and edits:
                appends = arguments.get("mode") == "append" or "append" in own_name
                accesses.append(replace(write_to(path, edits), appends=appends))
            else:
                is_recursive = mode == "delete" and bool(arguments.get("recursive") or "director" in own_name)
                accesses.append(Access(mode, path, is_recursive=is_recursive))
    return tuple(accesses)
