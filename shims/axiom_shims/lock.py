"""The lifetime lock, as others see it. A held lock proves that a daemon exists; a pid in a file does not."""

import fcntl
import os
import time

from axiom_shims.home import state_file

LIFETIME_LOCK = "daemon.lock"


def try_lock(descriptor: int, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def pid_namespace() -> str:
    return os.path.basename(os.path.realpath("/proc/self/ns/pid"))


def running_pid() -> int | None:
    """The pid of the process that holds the lifetime lock, or None if nobody does.

    It is 0 until the holder has written it, and when the holder runs in a container where pids mean other processes.
    """
    try:
        with open(state_file(LIFETIME_LOCK), encoding="ascii") as lock:
            if try_lock(lock.fileno(), fcntl.LOCK_SH):
                return None
            pid, _, namespace = lock.read().strip().partition(" ")
    except FileNotFoundError:
        return None
    return int(pid) if namespace == pid_namespace() else 0


def wait_until_gone(pid: int, seconds: float) -> bool:
    """Wait up to `seconds` for this process to let go of the lock, and say whether it has."""
    deadline = time.monotonic() + seconds
    while running_pid() == pid:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True
