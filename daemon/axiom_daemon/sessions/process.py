"""The process whose end is the end of a session."""

import contextlib

import psutil
from msgspec import Struct

# The clock's adjustments move a start time by less than this. A pid is not used again so soon.
_SAME_START_SECONDS = 2.0


class HostProcess(Struct, frozen=True):
    pid: int = 0
    """Zero if it is not known, as for a host in a container."""
    started: float = 0
    """Seconds after boot, which tells it from a later process with its pid. Zero if not known."""

    def has_ended(self) -> bool:
        if not self.pid:
            return False
        now = process_of(self.pid)
        return not now.pid or bool(self.started and abs(now.started - self.started) > _SAME_START_SECONDS)


def process_of(pid: int) -> HostProcess:
    with contextlib.suppress(psutil.Error, ValueError):
        process = psutil.Process(pid)
        if pid and process.status() != psutil.STATUS_ZOMBIE:
            return HostProcess(pid, round(process.create_time() - psutil.boot_time(), 2))
    return HostProcess()


def host_behind(parent_pid: int) -> HostProcess:
    """A hook's parent is its host, unless the shell that the host ran the hook's command with has stayed between them."""
    with contextlib.suppress(psutil.Error, ValueError):
        parent = psutil.Process(parent_pid)
        *options, command = parent.cmdline() or [""]
        if options and options[-1] in ("-c", "-lc") and command.startswith("/bin/sh -c 'if [ -r "):
            return process_of(parent.ppid())
    return process_of(parent_pid)
