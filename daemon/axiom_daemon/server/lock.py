"""The lifetime lock. Holding it is what makes a process the daemon; the kernel frees it however that process ends."""

import fcntl
import os
import time

from axiom_shims.home import make_private_folder, state_file, state_folder
from axiom_shims.lock import LIFETIME_LOCK, pid_namespace, try_lock

# Clients take the lock for an instant to see whether it is held.
_PATIENCE_SECONDS = 0.3


class LifetimeLock:
    def __init__(self) -> None:
        make_private_folder(state_folder())
        self._descriptor = os.open(state_file(LIFETIME_LOCK), os.O_RDWR | os.O_CREAT, 0o600)

    def acquire(self, *, waits: bool) -> bool:
        if waits:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not try_lock(self._descriptor):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
        # Overwritten in place at a fixed width, which needs no free space on a full disk.
        os.pwrite(self._descriptor, f"{os.getpid():010} {pid_namespace():<32}".encode(), 0)
        return True

    def is_intact(self) -> bool:
        """False once the file has been deleted, after which another daemon could lock a new one."""
        return os.fstat(self._descriptor).st_nlink > 0
