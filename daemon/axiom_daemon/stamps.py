"""Telling whether a file has changed, without reading it."""

import os
import sys
import time
from pathlib import Path

Stamp = tuple[int, int, int, int]
# Linux stamps files from its coarse clock, for which Python has no name. That lags further on a busy machine.
_FILE_CLOCK = 5 if sys.platform == "linux" else time.CLOCK_REALTIME
_FLOAT_ERROR_SECONDS = 1e-6
# Some file systems round down to even seconds.
_COARSEST_TIMESTAMP_SECONDS = 2.0


def file_time() -> float:
    """Return the present moment by the clock that stamps files, so that no file written from now on seems older."""
    return time.clock_gettime(_FILE_CLOCK) - _FLOAT_ERROR_SECONDS


def stamp_of(path: str | bytes | Path) -> Stamp | None:
    """Return something that changes whenever the file does, or None if there is no file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):  # No path can hold a NUL.
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def could_change_unseen(stamp: Stamp, moment: float) -> bool:
    """Say whether a file was so new at a `file_time` that a further write might have left its stamp the same."""
    return _is_no_older(stamp[1], moment)


def is_touched_since(root: str, name: str, moment: float) -> bool:
    """Say whether a file under `root` may have been written, moved or deleted since a `file_time`.

    It goes by the time of the last change to the inode, which a program cannot set as it can a modification time.
    """
    path = Path(root, name)
    is_missing = False
    try:
        if _has_changed_since(path.lstat(), moment):
            return True
    except OSError:
        is_missing = True
    for folder in path.parents[: name.count("/") + 1]:
        try:
            status = folder.stat()
        except OSError:
            continue
        if is_missing:  # Deleting a file changes the nearest folder that is left.
            return _has_changed_since(status, moment)
        was_moved = status.st_ctime_ns != status.st_mtime_ns and folder != Path(root)
        if was_moved and _has_changed_since(status, moment):
            return True
    return False


def is_touched_after(root: str, name: str, moment: float) -> bool:
    """Say whether a file under `root` has surely been written since a `time.time`."""
    try:
        return Path(root, name).lstat().st_ctime > moment
    except OSError:
        return False


def _has_changed_since(status: os.stat_result, moment: float) -> bool:
    return _is_no_older(status.st_ctime_ns, moment)


def _is_no_older(changed_ns: int, moment: float) -> bool:
    has_whole_seconds = changed_ns % 1_000_000_000 == 0
    slack_seconds = _COARSEST_TIMESTAMP_SECONDS if has_whole_seconds else 0
    return changed_ns / 1e9 >= moment - slack_seconds
