"""Keeping git off the threads that others wait for: the event loop, and the store's."""

import threading

_this_thread = threading.local()


def forbid_git_here() -> None:
    """Make it a bug to run git on this thread from now on."""
    _this_thread.is_forbidden = True


def check_allowed() -> None:
    if getattr(_this_thread, "is_forbidden", False):
        raise RuntimeError(f"git must not run on the thread {threading.current_thread().name}")
