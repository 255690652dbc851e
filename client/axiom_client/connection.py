"""Sending one request to the daemon, and stopping it."""

import contextlib
import errno
import os
import signal
from typing import Any, cast

import msgspec

from axiom_client import __version__
from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.daemon import Stop
from axiom_client.protocol.envelope import (
    MAX_REQUEST_BYTES,
    PROTOCOL,
    THIS_RELEASE,
    AgentCall,
    Envelope,
    Release,
    Reply,
    Request,
    Result,
    is_newer,
    result_type,
)
from axiom_shims.home import socket_path
from axiom_shims.lock import running_pid, wait_until_gone
from axiom_shims.relay import exchange

# A cold interpreter on a busy machine, or a daemon that is still finishing its last write.
START_SECONDS = 20.0
# The first request in a project of 50,000 decisions reads them all.
REPLY_SECONDS = 120.0
# A daemon that takes longer to answer `Stop` is taken to be frozen.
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
    action: str = "",
) -> Result:
    """Send a request about the project of `cwd`, or of the working directory, and return the daemon's answer.

    Raises AxiomError with the daemon's message. If no daemon runs, starts one or, without `start`, raises NotRunning.
    """
    message = _frame(request, agent, cwd, action)
    try:
        reply = _deliver(message, seconds, start=start)
        if reply.failure and not isinstance(request, Stop) and _must_replace(Release(reply.version, reply.is_slim)):
            _retire_daemon()
            reply = _deliver(message, seconds, start=True)
    except TimeoutError as error:
        raise AxiomError(f"The daemon did not answer ({error}). Run `axiomctl stop`, then try again.") from error
    except OSError as error:
        if error.errno == errno.EPERM:
            raise AxiomError(
                "This shell's sandbox does not allow Unix sockets, so the daemon is out of reach. "
                "Agents should use Axiom's MCP tools; run axiomctl in an ordinary terminal."
            ) from error
        raise AxiomError(f"Could not reach the daemon: {str(error).rstrip('.')}. See `axiomctl logs`.") from error
    return result_of(request, reply)


def result_of(request: Request[Result], reply: Reply) -> Result:
    """Return the result in the reply to a request. Raises AxiomError with the message of a failure."""
    if reply.failure:
        if reply.failure.usage:
            raise UsageError(reply.failure.message)
        raise AxiomError(reply.failure.message)
    result = msgspec.json.decode(reply.result, type=result_type(type(request)))
    return cast(Result, result)


def _frame(request: Request[Any], agent: AgentCall | None, cwd: str | None, action: str) -> bytes:
    try:
        envelope = Envelope(
            protocol=PROTOCOL,
            name=type(request).__name__,
            cwd=cwd or os.getcwd(),
            body=msgspec.Raw(msgspec.json.encode(request)),
            agent=agent,
            version=__version__,
            is_slim=THIS_RELEASE.is_slim,
            action=action,
        )
        encoded = msgspec.json.encode(envelope)
    except FileNotFoundError as error:
        raise AxiomError("The working directory no longer exists. Change to one that does.") from error
    except UnicodeEncodeError as error:
        raise UsageError("The text, or the working directory's name, is not valid UTF-8.") from error
    if len(encoded) > MAX_REQUEST_BYTES:
        raise UsageError(f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MB. Send less at a time.")
    return b"R" + len(encoded).to_bytes(4) + encoded


def _must_replace(daemon: Release) -> bool:
    """Whether the daemon has refused this client, without doing anything, in order to be replaced.

    Raises AxiomError if it has refused this client and has to stay.
    """
    if THIS_RELEASE.replaces(daemon):
        return True
    if is_newer(__version__, daemon.version):
        raise AxiomError(
            f"This slim installation ({__version__}) does not replace the full one that runs here ({daemon.version}). "
            "Upgrade the full one, or use its `axiomctl`."
        )
    return False


def _retire_daemon() -> None:
    from axiom_client.install.launcher import refresh_launcher

    refresh_launcher()  # First, so that no hook or service starts the old one again.
    stop_daemon()


def _deliver(message: bytes, seconds: float, *, start: bool) -> Reply:
    if not start and running_pid() is None:  # Under systemd, connecting would start the daemon.
        raise NotRunning("The daemon is not running.")
    try:
        return _send(message, seconds)
    except (FileNotFoundError, ConnectionRefusedError) as error:
        if not start:
            raise NotRunning("The daemon is not running.") from error
    # Most calls never need these, or the modules that they import.
    from axiom_client.install.launcher import mend_launcher
    from axiom_shims.launch import start_daemon

    with contextlib.suppress(AxiomError):  # A service starts the daemon through the launcher.
        mend_launcher()
    start_daemon(START_SECONDS)
    return _send(message, seconds)


def _send(message: bytes, seconds: float) -> Reply:
    answer = exchange(socket_path(), message, seconds)
    return msgspec.json.decode(answer, type=Reply)


def stop_daemon() -> bool:
    """Stop the daemon, killing it if it is frozen, and wait until it has let go of its lock.

    Returns False if no daemon was running. Raises AxiomError if the daemon cannot be stopped.
    """
    pid = running_pid()
    if pid is None:
        return False
    try:
        call(Stop(), start=False, seconds=_ANSWER_SECONDS)
    except AxiomError:
        _send_signal(pid, signal.SIGTERM)
        _send_signal(pid, signal.SIGCONT)
    if wait_until_gone(pid, _EXIT_SECONDS):
        return True
    _send_signal(pid, signal.SIGKILL)
    if wait_until_gone(pid, _EXIT_SECONDS):
        return True
    raise AxiomError("The daemon does not stop. If it runs outside this container or sandbox, stop it from there.")


def _send_signal(pid: int, number: int) -> None:
    if pid == 0:  # The daemon's id is not visible from here, and 0 would signal our own process group.
        return
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)
