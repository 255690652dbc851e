"""A tool call, and what it would do."""

import os
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from axiom_daemon.git.run import GitError
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import MARKERS, Command, TooComplex, absolute, is_known
from axiom_daemon.shell.files import accesses
from axiom_daemon.shell.state import Shell
from axiom_daemon.shell.walk import Walker

_MAX_COMMANDS = _MAX_ACCESSES = 2000
_MAX_PATH_CHARACTERS = 4096
_OWN_MARKERS = dict.fromkeys(map(ord, MARKERS + "\0\ue003"), " ")


class ToolCall(Struct, frozen=True):
    """In no host's format: its adapter fills in `script` or `files` for the tools that it knows."""

    name: str
    arguments: dict[str, Any]
    use_id: str = ""
    script: str = ""
    files: tuple[Access, ...] = ()
    is_mcp: bool = False
    axiom_tool: str = ""
    """The tool's own name, when the call is to Axiom's MCP server."""
    is_tool_search: bool = False
    folder: str = ""
    """Where the script runs, if not in the session's working directory."""

    @property
    def may_change_things(self) -> bool:
        return bool(self.script) or self.is_mcp or any(each.mode != "read" for each in self.files)

    @property
    def is_exempt(self) -> bool:
        """Nothing blocks these, so an agent can always reach Axiom to get out of a block."""
        return bool(self.axiom_tool) or self.is_tool_search


class Activity(Struct, frozen=True):
    tool: ToolCall
    commands: list[Command]
    accesses: list[Access]
    """With absolute paths, through any symbolic links."""
    proven: frozenset[int]
    """The commands that have succeeded, if the call has."""
    scripts: dict[str, str]
    """The text of the files and process substitutions that the call makes."""
    is_complete: bool


def analyse(tool: ToolCall, cwd: str, variables: dict[str, str]) -> Activity:
    walker = Walker(Budget(), variables["TMPDIR"])
    proven, is_complete = frozenset[int](), True
    found = [
        replace(each, path=absolute(cwd, os.path.expanduser(each.path.translate(_OWN_MARKERS)))) for each in tool.files
    ]
    try:
        if tool.script:
            proven = walker.run(tool.script.translate(_OWN_MARKERS), Shell(variables | {"PWD": cwd})).proven
    except (TooComplex, RecursionError, GitError):
        is_complete = False
    commands = walker.commands[:_MAX_COMMANDS]
    found += (access for command in commands for access in accesses(command))
    is_complete &= len(walker.commands) <= _MAX_COMMANDS and len(found) <= _MAX_ACCESSES
    resolved = [each for access in found[:_MAX_ACCESSES] for each in _spellings(access)]
    return Activity(tool, commands, resolved, proven, walker.files, is_complete)


def _spellings(access: Access) -> list[Access]:
    """The access at its real path and, if its last part is a link, also at the link: either may be the protected name."""
    if not access.path.startswith("/") or len(access.path) > _MAX_PATH_CHARACTERS:
        return [access]
    folder, name = os.path.split(access.path)
    path = os.path.join(os.path.realpath(folder), name)
    follows = access.mode != "delete" and is_known(name) and os.path.islink(path)
    return [replace(access, path=each) for each in ([path, os.path.realpath(path)] if follows else [path])]
