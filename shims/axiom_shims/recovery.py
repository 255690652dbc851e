"""What the hook does when the daemon does not answer."""

import json
import os
import signal
import time

from axiom_shims.home import socket_path, state_file
from axiom_shims.hook import FORWARDED, exchange
from axiom_shims.launch import running_pid, start_daemon
from axiom_shims.location import find_project, registered_projects

MISSES = "missed-deadlines"
MISSES_BEFORE_REPLACING = 3
SILENCE = b"\0{}\0"


def recover(error: OSError, message: bytes, moment: str, seconds: float) -> bytes:
    """The reply for a hook `message` whose first delivery failed with `error`."""
    if moment == "session-end" or not _is_in_a_project(message):
        return SILENCE
    if not isinstance(error, TimeoutError | BlockingIOError):
        deadline = time.monotonic() + seconds
        try:
            start_daemon(seconds)
            return exchange(socket_path(), message, max(deadline - time.monotonic(), 0.2))
        except OSError as second:
            error = second
    if isinstance(error, TimeoutError | BlockingIOError):
        _count_miss()
    return _warning(f"Axiom did not answer ({error}), so this step went ahead without it. See `axiomctl logs`.")


def _is_in_a_project(message: bytes) -> bool:
    # Hosts run a hook in the agent's folder, and name the session's launch folder in a variable.
    launch_folder = os.fsdecode(message[5:].split(b"\0", 3 + len(FORWARDED))[3])
    projects = registered_projects()
    return any(os.path.isdir(folder) and find_project(folder, projects) for folder in (launch_folder, os.curdir))


def _count_miss() -> None:
    """Kill a daemon that keeps missing deadlines, so that the next hook starts another. A live one clears the count."""
    pid = running_pid()
    if not pid:
        return
    with open(state_file(MISSES), "a+", encoding="ascii") as misses:
        misses.write(f"{pid}\n")
        misses.seek(0)
        if misses.read().split().count(str(pid)) >= MISSES_BEFORE_REPLACING:
            os.kill(pid, signal.SIGKILL)


def _warning(text: str) -> bytes:
    return b"\0" + json.dumps({"systemMessage": text}).encode() + b"\0"
