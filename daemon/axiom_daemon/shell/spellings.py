"""What makes two commands the same, for default rules, project rules, reflexes and checks alike."""

import fnmatch
import functools
import shlex
from collections.abc import Iterator

from msgspec import Struct

from axiom_daemon.shell import gitcall, options, runners, tables
from axiom_daemon.shell.command import Command

_MOST_TASKS = 20

Spelling = tuple[str, tuple[str, ...]]
"""A program and its arguments."""


class _Launcher(Struct, frozen=True):
    """Programs whose first operand may be another program, as in `bash deploy.sh` and `pnpm tsc`."""

    programs: tuple[str, ...]
    """Globs."""
    valued: str = ""
    runs_no_file: str = ""
    own_subcommands: frozenset[str] = frozenset()
    """Those that share a name with a program."""


class _Options(Struct, frozen=True):
    command: str
    same: tuple[str, ...]
    """Each has the names of one option."""
    valued: str = ""


class _Table(Struct, frozen=True):
    task_runners: frozenset[str]
    """Programs that take several tasks in any order."""
    same_commands: list[list[str]]
    launcher: list[_Launcher]
    options: list[_Options]


@functools.cache
def _table() -> _Table:
    return tables.load("spellings.toml", _Table)


def of_command(command: Command) -> Iterator[Spelling]:
    """Yield the command's program and arguments, and those of any program that it launches."""
    if not command.words:
        return
    program, arguments = gitcall.program_and_arguments(command)
    if arguments and arguments[0].startswith("+"):  # As in `cargo +nightly build`.
        yield program, arguments
        arguments = arguments[1:]
    yield from _of_program(program, arguments)
    if program == "yarn" and (arguments[:1] == ("workspace",) or arguments[:2] == ("workspaces", "foreach")):
        arguments = arguments[2:]
        yield program, arguments
    if launched := _launched_by(program, arguments):
        yield from _of_program(*launched)


def of_pattern(pattern: str, *, sees_past_runner: bool = False) -> list[str]:
    """List a pattern and the others that mean the same command.

    A pattern that only names a program, such as `docker-compose` or `npx prettier`, is about that spelling alone.
    """
    try:
        words = shlex.split(pattern)
    except ValueError:  # Whoever compiles it says why.
        return [pattern]
    forms = [words]
    if words and sees_past_runner and len(bare := runners.without_package_runner(words)) > 1:
        forms.append(bare)
    others = [other for form in forms for other in _same_commands(form)]
    return [pattern, *(shlex.join(form) for form in (*forms, *others) if form != words)]


def _same_commands(words: list[str]) -> Iterator[list[str]]:
    for group in _table().same_commands:
        members = [member.split() for member in group]
        own = next((member for member in members if words[: len(member)] == member), None)
        if own is None:
            continue
        rest = words[len(own) :]
        for member in members:
            is_abbreviation = member[0] == own[0] and len(member) > 1 and len(own) > 1
            if member != own and (rest or is_abbreviation):
                yield [*member, *rest]


def _of_program(program: str, arguments: tuple[str, ...]) -> Iterator[Spelling]:
    yield program, (*arguments, *_other_option_names(program, arguments))
    if program in _table().task_runners:
        tasks = [index for index, word in enumerate(arguments) if not word.startswith("-")]
        for index in tasks[1:_MOST_TASKS]:
            yield program, (*arguments[index:], *(word for word in arguments[:index] if word.startswith("-")))


def _other_option_names(program: str, arguments: tuple[str, ...]) -> list[str]:
    names = []
    for subcommand, known in _options_by_program().get(program, ()):
        if options.subcommand_rest(arguments, subcommand) is None:
            continue
        parsed = options.parse(arguments, known.valued)
        for same in known.same:
            if parsed.has(same):
                names += same.split()
    return names


@functools.cache
def _options_by_program() -> dict[str, list[tuple[list[str], _Options]]]:
    return tables.by_program(((known.command,), known) for known in _table().options)


def _launched_by(program: str, arguments: tuple[str, ...]) -> Spelling | None:
    launcher = _launcher_called(program[:40])
    if launcher is None:
        return None
    parsed = options.parse(arguments, launcher.valued, stop=True)
    if not parsed.operands or parsed.has(launcher.runs_no_file) or parsed.operands[0] in launcher.own_subcommands:
        return None
    return parsed.operands[0].rpartition("/")[2], tuple(parsed.operands[1:])


@functools.lru_cache(maxsize=256)
def _launcher_called(program: str) -> _Launcher | None:
    for launcher in _table().launcher:
        if any(fnmatch.fnmatchcase(program, glob) for glob in launcher.programs):
            return launcher
    return None
