"""Processes: the one whose end is the end of a session, and those behind a request."""

import contextlib

import psutil
from msgspec import Struct

from axiom_daemon.guard.shell_calls import Process

# The clock's adjustments move a start time by less than this. A pid is not used again so soon.
_SAME_START_SECONDS = 2.0
_MOST_ANCESTORS = 30


class HostProcess(Struct, frozen=True):
    pid: int = 0
    """Zero if it is not known, as for a host in a container."""
    started: float = 0
    """Seconds after boot, which tells it from a later process with its pid. Zero if not known."""

    def has_ended(self) -> bool:
        """Say whether the process is known to be gone."""
        if not self.pid:
            return False
        now = process_of(self.pid)
        if not now.pid:
            return True
        return bool(self.started) and abs(now.started - self.started) > _SAME_START_SECONDS


def process_of(pid: int) -> HostProcess:
    """Return the running process with this pid, or an unknown one."""
    with contextlib.suppress(psutil.Error, ValueError):
        process = psutil.Process(pid)
        if pid and process.status() != psutil.STATUS_ZOMBIE:
            return HostProcess(pid, round(process.create_time() - psutil.boot_time(), 2))
    return HostProcess()


def host_behind(parent_pid: int) -> HostProcess:
    """Return a hook's host: its parent, unless the shell that the host ran the hook with has stayed between them."""
    with contextlib.suppress(psutil.Error, ValueError):
        parent = psutil.Process(parent_pid)
        *options, command = parent.cmdline() or [""]
        if options and options[-1] in ("-c", "-lc") and command.startswith("/bin/sh -c 'if [ -r "):
            return process_of(parent.ppid())
    return process_of(parent_pid)


def ancestry_of(pid: int) -> list[Process]:
    """Return a process and then its ancestors, as far as they can be seen."""
    ancestry: list[Process] = []
    with contextlib.suppress(psutil.Error, ValueError):
        while pid > 1 and len(ancestry) < _MOST_ANCESTORS:
            process = psutil.Process(pid)
            with process.oneshot():
                ancestry.append(Process(pid, process.create_time(), process.cmdline()))
                pid = process.ppid()
    return ancestry
