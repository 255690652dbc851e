"""Sending one request to the daemon, and stopping it."""

import contextlib
import errno
import os
import signal
from typing import Any, cast, get_args, get_origin

import msgspec

from axiom_client import __version__
from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.daemon import Stop
from axiom_client.protocol.envelope import (
    MAX_REQUEST_BYTES,
    PROTOCOL,
    AgentCall,
    Envelope,
    Reply,
    Request,
    Result,
    is_newer,
)
from axiom_shims.home import socket_path
from axiom_shims.hook import exchange
from axiom_shims.lock import has_gone, running_pid

# A cold interpreter on a busy machine, or a daemon that is still finishing its last write.
START_SECONDS = 20.0
# The first request in a project of 50,000 decisions reads them all.
REPLY_SECONDS = 120.0
_ANSWER_SECONDS = 2.0
# The daemon gives requests three seconds to finish.
_EXIT_SECONDS = 6.0


class NotRunning(AxiomError):
    """No daemon listens, and the caller asked not to start one."""


def call(
    request: Request[Result],
    *,
    agent: AgentCall | None = None,
    cwd: str | None = None,
    start: bool = True,
    seconds: float = REPLY_SECONDS,
) -> Result:
    """Ask the daemon, about the project of `cwd` or the working directory. Raises AxiomError with the daemon's message."""
    message = _frame(request, agent, cwd)
    try:
        reply = msgspec.json.decode(_deliver(message, start, seconds), type=Reply)
        # An older daemon refuses a newer client without doing anything. It is never the other way round.
        if reply.failure and is_newer(__version__, reply.version) and not isinstance(request, Stop):
            _replace_daemon()
            reply = msgspec.json.decode(_deliver(message, True, seconds), type=Reply)
    except TimeoutError as error:
        raise AxiomError(f"The daemon did not answer ({error}). Run `axiomctl stop`, then try again.") from error
    except OSError as error:
        if error.errno == errno.EPERM:
            raise AxiomError(
                "This shell's sandbox does not allow Unix sockets, so the daemon is out of reach. "
                "Agents should use Axiom's MCP tools; run axiomctl in an ordinary terminal."
            ) from error
        raise AxiomError(f"Could not reach the daemon: {str(error).rstrip('.')}. See `axiomctl logs`.") from error
    if reply.failure:
        raise (UsageError if reply.failure.usage else AxiomError)(reply.failure.message)
    return cast(Result, msgspec.json.decode(reply.result, type=_result_type(type(request))))


def _frame(request: Request[Any], agent: AgentCall | None, cwd: str | None) -> bytes:
    try:
        body = msgspec.Raw(msgspec.json.encode(request))
        envelope = msgspec.json.encode(
            Envelope(PROTOCOL, type(request).__name__, cwd or os.getcwd(), body, agent, __version__)
        )
    except FileNotFoundError as error:
        raise AxiomError("The working directory no longer exists. Change to one that does.") from error
    except UnicodeEncodeError as error:
        raise UsageError("The text, or the working directory's name, is not valid UTF-8.") from error
    if len(envelope) > MAX_REQUEST_BYTES:
        raise UsageError(f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MB. Send less at a time.")
    return b"R" + len(envelope).to_bytes(4) + envelope


def _replace_daemon() -> None:
    from axiom_client.install.launcher import refresh_launcher

    refresh_launcher()  # First, so that no hook or service starts the old one again.
    stop_daemon()


def _deliver(message: bytes, start: bool, seconds: float) -> bytes:
    if not start and running_pid() is None:  # Under systemd, connecting would start it.
        raise NotRunning("The daemon is not running.")
    try:
        return exchange(socket_path(), message, seconds)
    except (FileNotFoundError, ConnectionRefusedError) as error:
        if not start:
            raise NotRunning("The daemon is not running.") from error
    from axiom_shims.launch import start_daemon  # Imports subprocess, which most calls never need.

    start_daemon(START_SECONDS)
    return exchange(socket_path(), message, seconds)


def _result_type(request_type: type) -> Any:
    bases = (base for parent in request_type.__mro__ for base in vars(parent).get("__orig_bases__", ()))
    return next(get_args(base)[0] for base in bases if get_origin(base) is Request)


def stop_daemon() -> bool:
    """Return when the daemon has let go of its lock, killing it if it is frozen. False if none was running."""
    pid = running_pid()
    if pid is None:
        return False
    try:
        call(Stop(), start=False, seconds=_ANSWER_SECONDS)
    except AxiomError:
        _signal(pid, signal.SIGTERM, signal.SIGCONT)
    if not has_gone(pid, _EXIT_SECONDS):
        _signal(pid, signal.SIGKILL)
        if not has_gone(pid, _EXIT_SECONDS):
            raise AxiomError(
                "The daemon does not stop. If it runs outside this container or sandbox, stop it from there."
            )
    return True


def _signal(pid: int, *numbers: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        for number in numbers if pid else ():
            os.kill(pid, number)
