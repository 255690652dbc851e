"""The calls that a check, a project rule or a reflex names."""

import functools
import glob
import os
import re
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from axiom_daemon.checks.activity import Activity, ToolCall
from axiom_daemon.records.matching import CommandSet, RegexSet, matches_any_glob
from axiom_daemon.records.scope import covers
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell import spellings
from axiom_daemon.shell.command import UNKNOWN, Command, for_display, is_known
from axiom_shims.spelling import real_path

Owner = TypeVar("Owner")

_TOOL_CALL = re.compile(r"([\w*.-]+)\((.*)\)", re.DOTALL)


class Invocation(NamedTuple):
    """One command of a call, in a checkout."""

    command: Command
    activity: Activity
    root: str

    @property
    def wrappers(self) -> list["Invocation"]:
        """The commands that run this one, the nearest first."""
        found = []
        number = self.command.wrapper
        while number is not None:
            found.append(self._replace(command=self.activity.commands[number]))
            number = found[-1].command.wrapper
        return found

    @property
    def line(self) -> str:
        """The command as a regular expression sees it: its words, the files that take its output, and any `&`."""
        parts = list(self.command.words)
        for invocation in (self, *self.wrappers):
            for redirect in invocation.command.redirects:
                if redirect.operator != "<":
                    parts += [redirect.operator, redirect.path.removeprefix(f"{self.root}/")]
        if self.command.is_in_background or self.activity.tool.arguments.get("run_in_background"):
            parts.append("&")
        return for_display(" ".join(parts))

    def is_about(self, globs: tuple[str, ...]) -> bool:
        """Say whether the command runs in a folder that the globs select, or names a file or a folder there."""
        places = [self.command.cwd, *(self.command.path(word.rpartition("=")[2]) for word in self.command.arguments)]
        for place in filter(is_known, places):
            path = os.path.relpath(real_path(place), self.root)
            if path == ".":
                continue
            if not path.startswith("../") and (covers(globs, path) or covers(globs, f"{path}/{UNKNOWN}")):
                return True
        return False


def read_tool_call(text: str) -> tuple[str, str] | None:
    """Return the tool and the argument in a text such as `Skill(deploy)`, or None if it is a command."""
    match = _TOOL_CALL.fullmatch(text.strip())
    return (match[1], match[2]) if match else None


def _is_regex(pattern: str) -> bool:
    return len(pattern) > 2 and pattern.startswith("/") and pattern.endswith("/")


class CommandPatterns(Generic[Owner]):
    """Patterns for calls, each with an owner. Making one raises BadPattern.

    A pattern is a command's words as `CommandSet` takes them, a regular expression between slashes for an
    invocation's line, or another tool with a glob for any of its arguments, as in `Skill(deploy*)`.
    With `sees_past_runner`, `npx tool deploy` also matches `tool deploy`, however that is started.
    """

    def __init__(self, patterns: Iterable[tuple[str, Owner]], *, sees_past_runner: bool = False) -> None:
        by_words = []
        by_regex = []
        self._tools: list[tuple[str, str, Owner]] = []
        for pattern, owner in patterns:
            if _is_regex(pattern):
                by_regex.append((pattern[1:-1], owner))
            elif tool_call := read_tool_call(pattern):
                self._tools.append((*tool_call, owner))
            else:
                by_words += [(each, owner) for each in spellings.of_pattern(pattern, sees_past_runner=sees_past_runner)]
        self._by_words = CommandSet(by_words)
        self._by_regex = RegexSet(by_regex)

    def matches(self, invocation: Invocation) -> list[Owner]:
        """List the owner of each pattern that a command fits."""
        owners: list[Owner] = []
        for program, arguments in spellings.of_command(invocation.command):
            owners += self._by_words.matches(program, arguments)
        if self._by_regex and invocation.command.words:
            line = invocation.line
            folder = invocation.command.words[0].removesuffix(invocation.command.program)
            for spelling in dict.fromkeys((line, line.removeprefix(folder))):
                owners += [owner for _, owner in self._by_regex.matches(spelling)]
        return owners

    def matches_tool(self, tool: ToolCall) -> list[Owner]:
        """List the owner of each pattern that a call of a tool fits."""
        owners = []
        for name, argument, owner in self._tools:
            if not matches_any_glob(tool.name, [name]):
                continue
            if not argument or any(matches_any_glob(text, [argument]) for text in strings_in(tool.arguments)):
                owners.append(owner)
        return owners


@functools.lru_cache(maxsize=1024)
def compiled(patterns: tuple[str, ...]) -> CommandPatterns[str]:
    """Return the patterns ready to match with. Each is its own owner."""
    return CommandPatterns((pattern, pattern) for pattern in patterns)


def has_folder_of(pattern: str, invocation: Invocation) -> bool:
    """Say whether a command is given from the folder that a pattern such as `bin/rspec` names, if it names one."""
    program = pattern.split()[0]
    if _is_regex(pattern) or "/" not in program:
        return True
    command = invocation.command
    top = "" if program.startswith(("/", "~", "*")) else glob.escape(invocation.root)
    wanted = f"{top}*/{os.path.normpath(program).lstrip('/')}"
    return any("/" in word and matches_any_glob(command.path(word), [wanted]) for word in command.words[:2])
