"""Telling a busy daemon from a frozen one, replacing a frozen one, and warning once in each outage.

The daemon calls `end_outage` every second, so these files last only while its event loop stands still.
"""

import contextlib
import os
import signal
import subprocess
import time

from axiom_shims.home import state_file
from axiom_shims.lock import running_pid

_MISSES = "missed-deadlines"
_WARNED = "warned"
_STARTING = "starting"
_MISSES_BEFORE_REPLACING = 3
_PS_SECONDS = 1


class SignsOfLife:
    """Watches the daemon's process while it is silent."""

    def __init__(self) -> None:
        self._pid = running_pid()
        self._cpu_time: str | None = None

    def look(self) -> bool:
        """Say whether the daemon is at work: running, waiting for a core or a disk, or using CPU since the last look."""
        if not self._pid or _is_starting():
            return False
        state, cpu_time = _state_and_cpu_time(self._pid)
        earlier_cpu_time = self._cpu_time
        self._cpu_time = cpu_time
        if state in ("", "T", "t", "Z"):
            return False
        return state in ("R", "D", "U") or cpu_time != earlier_cpu_time


def _state_and_cpu_time(pid: int) -> tuple[str, str]:
    """Return the letter of a process's state, and text that changes as it uses CPU; or nothing if it cannot be seen."""
    with contextlib.suppress(OSError, ValueError, IndexError, subprocess.SubprocessError):
        if os.path.exists("/proc/self/stat"):
            with open(f"/proc/{pid}/stat", encoding="utf-8", errors="replace") as file:
                fields = file.read().rpartition(")")[2].split()
            return fields[0], " ".join(fields[11:13])
        command = ["ps", "-o", "state=", "-o", "time=", "-p", str(pid)]
        state, cpu_time = subprocess.check_output(command, text=True, timeout=_PS_SECONDS).split()
        return state[0], cpu_time
    return "", ""


def count_miss(waited_since: float) -> None:
    """Note that a hook gave up on the daemon, and kill one that has missed three in a row, so that the next starts anew.

    Hooks that waited at the same time count as one. `waited_since` is on the monotonic clock, which processes share.
    """
    pid = running_pid()
    if not pid or _is_starting():
        return
    with contextlib.suppress(OSError, ValueError), open(state_file(_MISSES), "a+", encoding="ascii") as file:
        file.write(f"{pid} {waited_since} {time.monotonic()}\n")
        file.seek(0)
        misses = 0
        last_end = 0.0
        for line in file:
            missed_pid, began, ended = line.split()
            if int(missed_pid) == pid and float(began) >= last_end:
                misses += 1
                last_end = float(ended)
        if misses >= _MISSES_BEFORE_REPLACING:
            os.kill(pid, signal.SIGKILL)


def note_outage() -> bool:
    """Note that the daemon is not answering, and say whether this is the first to note it in this outage."""
    try:
        os.close(os.open(state_file(_WARNED), os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True


def note_start() -> None:
    """Note that a daemon is starting. systemd's socket takes connections first, and a migration must not be killed."""
    with contextlib.suppress(OSError):
        os.close(os.open(state_file(_STARTING), os.O_CREAT, 0o600))


def end_outage() -> None:
    for name in (_MISSES, _WARNED, _STARTING):
        with contextlib.suppress(OSError):
            os.unlink(state_file(name))


def _is_starting() -> bool:
    return os.path.exists(state_file(_STARTING))
