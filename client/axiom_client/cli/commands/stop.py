import contextlib
import os
import signal
import time

import click

from axiom_client.cli.output import say
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.protocol.daemon import Stop
from axiom_shims.launch import running_pid

_ANSWER_SECONDS = 2.0
# The daemon gives requests three seconds to finish.
_EXIT_SECONDS = 6.0


def _has_gone(pid: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while running_pid() == pid:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def stop_daemon() -> bool:
    """Return when the daemon has let go of its lock, killing it if it is frozen. False if none was running."""
    pid = running_pid()
    if pid is None:
        return False
    try:
        call(Stop(), start=False, seconds=_ANSWER_SECONDS)
    except AxiomError:
        _signal(pid, signal.SIGTERM, signal.SIGCONT)
    if not _has_gone(pid, _EXIT_SECONDS):
        _signal(pid, signal.SIGKILL)
        if not _has_gone(pid, _EXIT_SECONDS):
            raise AxiomError(
                "The daemon does not stop. If it runs outside this container or sandbox, stop it from there."
            )
    return True


def _signal(pid: int, *numbers: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        for number in numbers if pid else ():
            os.kill(pid, number)


@click.command("stop")
def command() -> None:
    """Stop the daemon. The next hook or command starts it again."""
    say("Stopped the daemon." if stop_daemon() else "The daemon is not running.")
