"""The programs that run the command which follows them, such as `sudo`, `uv run` and `docker exec`."""

import functools
import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from msgspec import Struct

from axiom_daemon.shell import options, tables
from axiom_daemon.shell.command import Command, absolute

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=(?!=)")
_VERSION_SIGN = re.compile("@|==")


class InnerCommand(NamedTuple):
    """What another command runs: either the `words` of a command, or a `script` with `words` as its arguments."""

    words: tuple[str, ...] = ()
    script: str | None = None
    cwd: str | None = None
    shares_shell: bool = False
    inherits_input: bool = True
    settings: tuple[str, ...] = ()
    """The `NAME=value` of each variable that it is given."""
    is_elsewhere: bool = False
    file: str = ""
    """The project's file that the script was read from."""


class Runner(Struct, frozen=True):
    """An entry of `runners.toml`. Wherever it names options, they are one string with spaces between them."""

    commands: tuple[str, ...]
    """Each is the program, and any subcommand."""
    valued: str = ""
    """The options that take a value, other than those below."""
    folder: str = ""
    """The options that say where the command runs."""
    sets: str = ""
    """The options that give it a variable."""
    script: str = ""
    """The options whose value is a script to run."""
    command_after: str = ""
    """The options that the command follows, if it is not among the operands."""
    runs_nothing: str = ""
    starts_shell: str = ""
    """The options with which, given no command, it runs its input."""
    own_operands: int = 0
    """How many operands come before the command."""
    after_dashes: bool = False
    """Whether only what follows `--` is the command."""
    joins: bool = False
    """Whether the command's words are joined and given to a shell."""
    each_is_a_script: bool = False
    reads_script: bool = False
    """Whether, given no command, it always runs its input."""
    runs_package: bool = False
    """Whether it only finds the program, whose name may carry a version, as in `npx np@10`."""
    shares_shell: bool = False
    is_elsewhere: bool = False
    """Whether the command runs in a container or on another machine."""


class _Table(Struct, frozen=True):
    runner: list[Runner]


@functools.cache
def _by_program() -> dict[str, list[tuple[list[str], Runner]]]:
    return tables.by_program((runner.commands, runner) for runner in tables.load("runners.toml", _Table).runner)


def _find(program: str, arguments: Sequence[str]) -> tuple[Runner, list[str]] | None:
    """Return the runner that a command starts with, and the arguments after its subcommand."""
    for subcommand, runner in _by_program().get(program, ()):
        rest = options.subcommand_rest(arguments, subcommand)
        if rest is not None:
            return runner, rest
    return None


def run_by(command: Command) -> list[InnerCommand]:
    """List what a command runs, if it is a runner."""
    found = _find(command.program, command.arguments)
    if found is None:
        return []
    runner, arguments = found
    parsed, words = _split(runner, arguments)
    if parsed.has(runner.runs_nothing):
        return []
    folders = parsed.values(runner.folder)
    assignments = [word for word in takewhile(_precedes_command, words) if "=" in word]
    inner = InnerCommand(
        cwd=absolute(command.cwd, folders[0]) if folders else None,
        shares_shell=runner.shares_shell,
        settings=(*parsed.values(runner.sets), *assignments),
        is_elsewhere=runner.is_elsewhere,
    )
    words = list(dropwhile(_precedes_command, words))
    if scripts := parsed.values(runner.script):
        return [inner._replace(script=script) for script in scripts]
    if not words:
        runs_input = parsed.has(runner.starts_shell) or (runner.reads_script and bool(command.stdin))
        return [inner._replace(words=("sh",))] if runs_input else []
    if runner.each_is_a_script:
        return [inner._replace(script=word) for word in words]
    if runner.joins:
        return [inner._replace(script=" ".join(words))]
    if runner.runs_package:
        words[0] = _without_version(words[0])
    return [inner._replace(words=tuple(words))]


def without_package_runner(words: list[str]) -> list[str]:
    """Return a command's words without any `npx` or the like that they start with."""
    found = _find(words[0], words[1:])
    if found is None or not found[0].runs_package:
        return words
    _, inner_words = _split(*found)
    return list(dropwhile(_precedes_command, inner_words))


def _split(runner: Runner, arguments: list[str]) -> tuple[options.Arguments, list[str]]:
    """Return a runner's own options, and the words of the command that it runs."""
    valued = f"{runner.valued} {runner.folder} {runner.sets} {runner.script}"
    if runner.command_after:
        rest = list(dropwhile(lambda word: word not in runner.command_after.split(), arguments))
        return options.parse([]), rest[1:]
    if runner.after_dashes:
        parsed = options.parse(arguments, valued)
        return parsed, [] if parsed.before_dashes is None else parsed.operands[parsed.before_dashes :]
    parsed = options.parse(arguments, valued, stop=True)
    words = parsed.operands[runner.own_operands :]
    if runner.own_operands and words and words[0].startswith("-"):  # As in `flock FILE -c SCRIPT`.
        later = options.parse(words, valued, stop=True)
        return parsed._replace(options=parsed.options | later.options), later.operands
    return parsed, words


def _precedes_command(word: str) -> bool:
    return word in ("--", "-") or _ASSIGNMENT.match(word) is not None


def _without_version(package: str) -> str:
    # An `@` at the very start, or before a slash, belongs to a scope such as `@vscode/vsce`.
    start = max(1, package.rfind("/") + 1)
    sign = _VERSION_SIGN.search(package, start)
    return package[: sign.start()] if sign else package
