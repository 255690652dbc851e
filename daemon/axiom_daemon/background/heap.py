"""Giving freed memory back. Left alone, glibc keeps a burst's peak for good, and once for each thread."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_between_threads() -> None:
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release() -> None:
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
