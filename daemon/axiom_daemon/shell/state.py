"""What one shell process remembers, and the built-in commands that change it."""

import copy

from tree_sitter import Node

from axiom_daemon.shell import options
from axiom_daemon.shell.command import UNKNOWN, Command, Redirect, absolute
from axiom_daemon.shell.expansion import BREAK
from axiom_daemon.shell.syntax import Script

# Enough for any real chain of `&&`; without a bound, a long one would cost the square of its length.
_MAX_REMEMBERED_SUCCESSES = 200


class Shell:
    def __init__(self, variables: dict[str, str]) -> None:
        self.variables = variables
        """Only those whose values are known. `@` holds the arguments."""
        self.functions: dict[str, tuple[Script, Node]] = {}
        self.stdin: str | None = None
        self.after: frozenset[int] = frozenset()
        self.exits_on_error = self.pipes_fail = self.is_captured = False
        self._pushed: tuple[str, ...] = ()

    @property
    def cwd(self) -> str:
        return self.variables["PWD"]

    def child(self, *, stdin: str | None = UNKNOWN, cwd: str | None = None) -> "Shell":
        """A subshell, whose changes end with it."""
        child = copy.copy(self)
        child.variables, child.functions = self.variables | {"PWD": cwd or self.cwd}, self.functions.copy()
        child.stdin = stdin
        return child

    def capturing(self) -> "Shell":
        """The same shell, while it works out values that are assigned and not shown."""
        same = copy.copy(self)
        same.is_captured = True
        return same

    def succeeded(self, numbers: frozenset[int]) -> None:
        self.after = frozenset(sorted(self.after | numbers)[-_MAX_REMEMBERED_SUCCESSES:])

    def command(self, number: int, words: tuple[str, ...], redirects: tuple[Redirect, ...] = ()) -> Command:
        return Command(
            number=number,
            words=words,
            cwd=self.cwd,
            redirects=redirects,
            after=self.after,
            is_captured=self.is_captured,
        )

    def apply_builtin(self, command: Command) -> None:
        name = command.words[0] if command.words else ""
        if name not in ("cd", "pushd", "popd", "read", "mapfile", "readarray", "set", "shift"):
            return
        parsed = options.parse(command.arguments, "-o" if name == "set" else "-d -p -n -t -u" if name == "read" else "")
        if name in ("cd", "pushd"):
            target = parsed.operands[0] if parsed.operands else self.variables.get("HOME", UNKNOWN)
            self._pushed += (self.cwd,) * (name == "pushd")
            self._change_to(self.variables.get("OLDPWD", UNKNOWN) if target == "-" else absolute(self.cwd, target))
        elif name == "popd" and self._pushed:
            self._change_to(self._pushed[-1])
            self._pushed = self._pushed[:-1]
        elif name == "read":
            line = (command.stdin or UNKNOWN).partition("\n")[0]
            self.variables |= dict.fromkeys(parsed.operands or ["REPLY"], line if len(parsed.operands) < 2 else UNKNOWN)
        elif name in ("mapfile", "readarray") and parsed.operands:
            self.variables[parsed.operands[-1]] = BREAK.join((command.stdin or UNKNOWN).splitlines())
        elif name == "shift" and "@" in self.variables:
            count = int(parsed.operands[0]) if parsed.operands and parsed.operands[0].isdecimal() else 1
            self.variables["@"] = BREAK.join(self.variables["@"].split(BREAK)[count:])
        elif name == "set":
            self.exits_on_error = (self.exits_on_error or parsed.has("-e")) and "+e" not in parsed.operands
            self.pipes_fail = (self.pipes_fail or "pipefail" in parsed.values("-o")) and "+o" not in parsed.operands
            if parsed.before_dashes is not None:
                self.variables["@"] = BREAK.join(parsed.operands[parsed.before_dashes :])

    def _change_to(self, folder: str) -> None:
        self.variables |= {"OLDPWD": self.cwd, "PWD": folder}
