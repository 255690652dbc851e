"""Telling whether a file has changed, without reading it."""

import os
from pathlib import Path

Stamp = tuple[int, int, int, int]


def stamp_of(path: str | Path) -> Stamp | None:
    """Return something that changes whenever the file does, or None if there is no file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):  # No path can hold a NUL.
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
