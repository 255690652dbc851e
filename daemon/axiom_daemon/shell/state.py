"""What one shell process remembers, and the built-in commands that change it."""

import copy
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from axiom_daemon.shell import options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import UNKNOWN, Command, Redirect, absolute, as_number
from axiom_daemon.shell.expansion import BREAK
from axiom_daemon.shell.syntax import Script

# Enough for any real chain of `&&`; without a bound, a long one would cost the square of its length.
_MAX_REMEMBERED_SUCCESSES = 200
_MAX_REMEMBERED_SETTINGS = 50
_MAX_SETTING_CHARACTERS = 500


class Outcome(NamedTuple):
    """The result of running a part of a script."""

    output: str = ""
    proven: frozenset[int] = frozenset()
    """The numbers of the commands that have succeeded, if this part has."""
    succeeds: bool | None = True
    """None for a test whose result is not known."""


class Shell:
    """The variables, functions and settings of one shell process. Any method may raise TooComplex."""

    def __init__(self, variables: dict[str, str], budget: Budget) -> None:
        self.variables = variables
        """The variables whose values are known. `@` holds the arguments."""
        self.functions: dict[str, tuple[Script, Node]] = {}
        self.stdin: str | None = None
        self.after: frozenset[int] = frozenset()
        """The numbers of the commands that must have succeeded for the shell to get here."""
        self.exits_on_error = False
        self.pipes_fail = False
        self.is_captured = False
        self.after_failure_of: frozenset[int] = frozenset()
        self.settings: tuple[str, ...] = ()
        self.is_elsewhere = False
        self.script_file = ""
        self.ended_by = ""
        """In a project's script, `exit`, `return`, `break` or `continue` once that has surely run."""
        self._pushed_folders: tuple[str, ...] = ()
        self._budget = budget

    @property
    def cwd(self) -> str:
        return self.variables["PWD"]

    def child(self, *, stdin: str | None = UNKNOWN, cwd: str | None = None) -> "Shell":
        """Return a subshell, whose changes end with it."""
        self._budget.spend_characters(len(self.variables) + len(self.functions))
        child = copy.copy(self)
        child.variables = self.variables.copy()
        child.functions = self.functions.copy()
        child.stdin = stdin
        if cwd:
            child.variables["PWD"] = cwd
        return child

    def capturing(self) -> "Shell":
        """Return a shell with the same variables, for working out values that are assigned and never shown."""
        capturing = copy.copy(self)
        capturing.is_captured = True
        return capturing

    def export(self, settings: Iterable[str]) -> None:
        """Give later commands these variables, each as `NAME=value`."""
        shortened = (setting[:_MAX_SETTING_CHARACTERS] for setting in settings)
        self.settings = (*self.settings, *shortened)[-_MAX_REMEMBERED_SETTINGS:]

    def end_round_of_loop(self) -> None:
        if self.ended_by in ("break", "continue"):
            self.ended_by = ""

    def assume_success(self, numbers: frozenset[int]) -> None:
        """Note that whatever runs next depends on the success of these commands."""
        self._budget.spend_steps(len(numbers) // _MAX_REMEMBERED_SUCCESSES)
        self.after = frozenset(sorted(self.after | numbers)[-_MAX_REMEMBERED_SUCCESSES:])

    def command(
        self, number: int, words: tuple[str, ...], redirects: tuple[Redirect, ...] = (), stdin: str | None = None
    ) -> Command:
        """Return the command that these words make in the shell's present state."""
        return Command(
            number=number,
            words=words,
            program=words[0].rpartition("/")[2] if words else "",
            cwd=self.cwd,
            stdin=stdin,
            redirects=redirects,
            after=self.after,
            is_captured=self.is_captured,
            after_failure_of=self.after_failure_of,
            settings=self.settings,
            is_elsewhere=self.is_elsewhere,
            script_file=self.script_file,
        )

    def apply_builtin(self, command: Command) -> None:
        """Change the shell as the command would, if it is a built-in such as `cd` or `set`."""
        name = command.words[0] if command.words else ""
        if name in ("exit", "return", "break", "continue") and self.script_file:
            self.ended_by = name
        elif name == "cd":
            self._cd(command)
        elif name == "pushd":
            self._pushed_folders += (self.cwd,)
            self._cd(command)
        elif name == "popd" and self._pushed_folders:
            self._change_folder(self._pushed_folders[-1])
            self._pushed_folders = self._pushed_folders[:-1]
        elif name == "read":
            self._read(command)
        elif name in ("mapfile", "readarray"):
            self._mapfile(command)
        elif name == "shift" and "@" in self.variables:
            self._shift(command)
        elif name == "set":
            self._set(command)

    def _cd(self, command: Command) -> None:
        operands = options.parse(command.arguments).operands
        target = operands[0] if operands else self.variables.get("HOME", UNKNOWN)
        self._budget.spend_characters(len(target))
        if target == "-":
            self._change_folder(self.variables.get("OLDPWD", UNKNOWN))
        else:
            self._change_folder(absolute(self.cwd, target))

    def _change_folder(self, folder: str) -> None:
        if self.is_elsewhere:
            return
        self.variables["OLDPWD"] = self.cwd
        self.variables["PWD"] = folder

    def _read(self, command: Command) -> None:
        names = options.parse(command.arguments, "-d -p -n -t -u").operands or ["REPLY"]
        line = (command.stdin or UNKNOWN).partition("\n")[0]
        for name in names:
            self.variables[name] = line if len(names) == 1 else UNKNOWN

    def _mapfile(self, command: Command) -> None:
        if operands := options.parse(command.arguments).operands:
            lines = (command.stdin or UNKNOWN).splitlines()
            self.variables[operands[-1]] = BREAK.join(lines)

    def _shift(self, command: Command) -> None:
        operands = options.parse(command.arguments).operands
        count = as_number(operands[0]) if operands else None
        if count is None:
            count = 1
        self._budget.spend_characters(len(self.variables["@"]))
        arguments = self.variables["@"].split(BREAK)
        self.variables["@"] = BREAK.join(arguments[count:])

    def _set(self, command: Command) -> None:
        parsed = options.parse(command.arguments, "-o")
        if "+e" in parsed.operands:
            self.exits_on_error = False
        elif parsed.has("-e"):
            self.exits_on_error = True
        if "+o" in parsed.operands:
            self.pipes_fail = False
        elif "pipefail" in parsed.values("-o"):
            self.pipes_fail = True
        if parsed.before_dashes is not None:
            self.variables["@"] = BREAK.join(parsed.operands[parsed.before_dashes :])
