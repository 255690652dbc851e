"""A tool call, and what it would do."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from axiom_daemon.git.errors import GitError
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.budget import Budget, TooComplex
from axiom_daemon.shell.command import MARKERS, Command, absolute, is_known
from axiom_daemon.shell.expansion import BREAK
from axiom_daemon.shell.files import all as files
from axiom_daemon.shell.scripts import all as project_scripts
from axiom_daemon.shell.scripts.files import ProjectFiles
from axiom_daemon.shell.state import Outcome, Shell
from axiom_daemon.shell.trace import Trace
from axiom_daemon.shell.walk import Walker
from axiom_shims.spelling import listed_name, real_path

_MAX_ACCESSES = 2000
_MAX_PATH_CHARACTERS = 4096
# The analysis gives its markers a meaning of its own, and no path may hold a NUL.
_RESERVED_CHARACTER = re.compile(f"[{MARKERS}{BREAK}\0]")
# In this process these are links to whatever the daemon has open, such as its log, and not to the command's files.
_DESCRIPTOR_PATH = re.compile(r"/dev/std(?:in|out|err)|(?:/dev|/proc/self)/fd/\d+")


class ToolCall(Struct, frozen=True):
    """A call of a tool, in no host's format. The host's adapter fills in `script` or `files` for the tools it knows."""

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
    statements: str = ""
    """What it sends to a database, or to a terminal that may hold a database's client."""
    remote_branch: str = ""
    """The branch of a hosted repository that it commits to."""

    @property
    def may_change_things(self) -> bool:
        return bool(self.script) or self.is_mcp or any(access.mode != "read" for access in self.files)

    @property
    def is_exempt(self) -> bool:
        """Whether nothing may block the call, so that an agent can always reach Axiom to get out of a block."""
        return bool(self.axiom_tool) or self.is_tool_search


class Activity(Struct, frozen=True):
    """The commands that a call would run, and the files that it would touch."""

    tool: ToolCall
    commands: list[Command]
    accesses: list[Access]
    """With absolute paths, through any symbolic links."""
    proven: frozenset[int]
    """The numbers of the commands that have succeeded, if the call has."""
    scripts: dict[str, str]
    """The text of the files and process substitutions that the call makes."""
    is_complete: bool
    """False if the call passed a limit on work, or git did not answer. The lists then hold what was found before."""
    output: str = ""
    """What the call prints."""


def with_project_scripts(activity: Activity, cwd: str, variables: dict[str, str], root: str) -> Activity | None:
    """Work a call out again, following the scripts of the checkout at `root`. Returns None if it runs none."""
    project_files = ProjectFiles(root, activity.scripts, Budget())
    with contextlib.suppress(TooComplex):
        if activity.is_complete and any(project_scripts.run_by(each, project_files) for each in activity.commands):
            return analyse(activity.tool, cwd, variables, root)
    return None


def analyse(tool: ToolCall, cwd: str, variables: dict[str, str], scripts_root: str = "") -> Activity:
    """Work out what a call would do in the folder `cwd`, given the shell's `variables`, which include TMPDIR."""
    is_complete = True
    trace = Trace(Budget())
    outcome = Outcome()
    if tool.script:
        shell = Shell(variables | {"PWD": cwd}, trace.budget)
        project_files = ProjectFiles(scripts_root, trace.files, trace.budget) if scripts_root else None
        try:
            outcome = Walker(trace, variables["TMPDIR"], project_files).run(_without_reserved(tool.script), shell)
        except (TooComplex, RecursionError, GitError):
            is_complete = False

    # The files have a budget of their own, so that the commands found are judged even if the script used up its budget.
    budget = Budget()
    accesses = []
    try:
        for count, access in enumerate(_accesses(tool, cwd, trace.commands, budget), start=1):
            if count > _MAX_ACCESSES:
                raise TooComplex
            budget.spend_on_path(access.path)
            budget.spend_on_path(access.source)
            accesses += _through_links(access)
    except TooComplex:
        is_complete = False
    return Activity(tool, trace.commands, accesses, outcome.proven, trace.files, is_complete, outcome.output)


def _without_reserved(text: str) -> str:
    return _RESERVED_CHARACTER.sub(" ", text)


def _accesses(tool: ToolCall, cwd: str, commands: list[Command], budget: Budget) -> Iterator[Access]:
    for access in tool.files:
        path = os.path.expanduser(_without_reserved(access.path))
        yield replace(access, path=absolute(cwd, path))
    for command in commands:
        yield from files.accesses(command, budget)


def _through_links(access: Access) -> list[Access]:
    """Return the access at its real path and, if its last part is a link, also at the link. Either may be protected."""
    if not access.path.startswith("/") or len(access.path) > _MAX_PATH_CHARACTERS:
        return [access]
    if _DESCRIPTOR_PATH.fullmatch(access.path):
        return [access]
    folder, name = os.path.split(access.path)
    folder = real_path(folder)
    path = os.path.join(folder, listed_name(folder, name))
    accesses = [replace(access, path=path)]
    if access.mode != "delete" and is_known(name) and os.path.islink(path):
        accesses.append(replace(access, path=real_path(path)))
    return accesses
