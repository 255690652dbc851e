"""Telling whether a request comes from an agent's shell command, or from a command that a person typed.

Descent from the agent's host proves nothing, since a person can type a command into the host too. But a person's
command passes no pre-tool hook. So a request is an agent's if its process, or an ancestor, is running one of the
commands that a hook has just let through.
"""

import contextlib
import os
import re
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_daemon.actor import Actor
from axiom_daemon.checks.activity import Activity
from axiom_daemon.records.ids import derived_id
from axiom_daemon.shell.command import Command, is_known
from axiom_daemon.state_files import StateFile

_MOST_COMMANDS = 100
_SCRIPT_CHARACTERS = 200
# A process's start time is known only to about a second.
_START_SLACK_SECONDS = 2.0
# An interpreter and its options may come before the program, as in `python -E -P -m axiom_client.cli`.
_WORDS_BEFORE_PROGRAM = 5
_STORED_CALL_SECONDS = 600
_NOT_A_WORD = re.compile(r"\W+")


class Process(NamedTuple):
    pid: int
    started: float
    command_line: list[str]


class _CommandLine(Struct, frozen=True, array_like=True):
    """A command of a script. Its arguments are kept only as a hash, since they may hold a secret."""

    program: str
    known_arguments: int
    """How many come before the first whose value cannot be known."""
    digest: str
    is_whole: bool


class ShellCall(Struct, frozen=True):
    actor: Actor
    host_pid: int
    key: str
    """Tells it from the session's other calls."""
    commands: tuple[_CommandLine, ...]
    began: float
    ended: float | None = None
    opening: str = ""
    """The start of the script, without quoting, to find in the shell that the host wraps it in."""

    def is_by(self, actor: Actor, key: str | None) -> bool:
        """Say whether this agent or subagent made the call, and whether it has `key`, if one is given."""
        return (self.actor.session, self.actor.subagent) == (actor.session, actor.subagent) and key in (None, self.key)

    def started(self, ancestry: Sequence[Process]) -> bool:
        """Say whether this call started any of these processes: a request's own, and then its ancestors."""
        pids = [process.pid for process in ancestry]
        is_under_host = self.host_pid in pids
        if is_under_host:
            ancestry = ancestry[: pids.index(self.host_pid)]
        return any(self._is_running_in(process, is_under_host=is_under_host) for process in ancestry)

    def _is_running_in(self, process: Process, *, is_under_host: bool) -> bool:
        latest_start = (self.ended or time.time()) + _START_SLACK_SECONDS
        if not self.began - _START_SLACK_SECONDS <= process.started <= latest_start:
            return False
        if is_under_host and self.ended is None and self._is_wrapped_by(process):
            return True
        # A bare program name, such as `bash`, could as well be a person's in another terminal.
        commands = [command for command in self.commands if is_under_host or command.known_arguments]
        return any(_runs(process, command) for command in commands)

    def _is_wrapped_by(self, process: Process) -> bool:
        is_shell_with_script = any(option in ("-c", "-lc") for option in process.command_line[1:3])
        is_opaque = not all(command.is_whole for command in self.commands)
        return (
            is_shell_with_script
            and is_opaque
            and bool(self.opening)
            and self.opening in _plain(process.command_line[-1])
        )


def shell_call(activity: Activity, actor: Actor, host_pid: int, key: str) -> ShellCall:
    """Describe a call that is about to run."""
    commands = tuple(_command_line(command) for command in activity.commands[:_MOST_COMMANDS] if command.words)
    opening = _plain(activity.tool.script[:_SCRIPT_CHARACTERS])
    return ShellCall(actor, host_pid, key, commands, time.time(), opening=opening)


def finished(calls: Iterable[ShellCall], actor: Actor, key: str | None = None) -> list[ShellCall]:
    """Return the calls, with the agent's call that has this key marked as ended; or with all of that agent's."""
    marked = []
    for call in calls:
        if call.ended is None and call.is_by(actor, key):
            marked.append(replace(call, ended=time.time()))
        else:
            marked.append(call)
    return marked


def runs_axiomctl(activity: Activity) -> bool:
    return any(is_axiomctl(command.program) for command in activity.commands)


def is_axiomctl(program: str) -> bool:
    return program == "axiomctl" or program.startswith("axiom_client.cli")


class StoredShellCalls(StateFile[list[ShellCall]]):
    """The running calls that the daemon which they ask may not have seen begin.

    Those are the calls that `axiomd --once` let through, and those that run `axiomctl`, which can restart the daemon.
    """

    def __init__(self) -> None:
        super().__init__("shell-calls.json", list[ShellCall], [])

    def recent(self) -> list[ShellCall]:
        return [call for call in self.read() if time.time() - call.began < _STORED_CALL_SECONDS]

    def add(self, call: ShellCall) -> None:
        self.update(lambda _: [*self.recent(), replace(call, opening="")])

    def has_any_by(self, actor: Actor) -> bool:
        return any(call.is_by(actor, None) for call in self.read())

    def finish(self, actor: Actor, key: str | None = None) -> None:
        """Forget the agent's call that has this key; or all of that agent's."""
        with contextlib.suppress(AxiomError):  # They lapse anyway.
            self.update(lambda calls: [call for call in calls if not call.is_by(actor, key)])


def _command_line(command: Command) -> _CommandLine:
    known = []
    for argument in command.arguments:
        if not is_known(argument):
            break
        known.append(argument)
    return _CommandLine(command.program, len(known), _digest(known), len(known) == len(command.arguments))


def _runs(process: Process, command: _CommandLine) -> bool:
    for position, word in enumerate(process.command_line[:_WORDS_BEFORE_PROGRAM]):
        if os.path.basename(word) != command.program:
            continue
        arguments = process.command_line[position + 1 :]
        if not command.is_whole:
            arguments = arguments[: command.known_arguments]
        if _digest(arguments) == command.digest:
            return True
    return False


def _digest(arguments: Iterable[str]) -> str:
    return derived_id(ascii(list(arguments)))


def _plain(script: str) -> str:
    return _NOT_A_WORD.sub("", script)
