"""Giving freed memory back. Left alone, glibc keeps a burst's peak for good, and once for each thread."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8
_LARGE_BLOCK_BYTES = 128 << 10


def share_between_threads() -> None:
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def keep_large_blocks_apart() -> None:
    """Give each large block pages of its own, so that freeing the block leaves no hole in the heap.

    glibc starts out so, but raises its threshold whenever such a block is freed, unless the threshold has been set.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)


def release() -> None:
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
