"""Setting a corrupt database aside. The records then come back from their files, as after a fresh clone."""

import logging
import os
import re
import time
from pathlib import Path

from axiom_daemon.store.database import CORRUPT_MARK, Database, StoreError

_log = logging.getLogger(__name__)
_COMPANIONS = ("-wal", "-shm", "-head", "", CORRUPT_MARK)


def open_or_replace(path: str) -> Database:
    if os.path.exists(path + "-head") and not (os.path.exists(path) and os.path.getsize(path)):
        for suffix in ("", CORRUPT_MARK):  # There was a database, and SQLite would start a new one without a word.
            Path(path + suffix).touch()
    try:
        if not os.path.exists(path + CORRUPT_MARK):
            return Database(path)
    except StoreError:
        if not os.path.exists(path + CORRUPT_MARK):
            raise
    aside = f"{path}.corrupt-{time.strftime('%Y%m%d-%H%M%S')}"
    for suffix in (
        each for each in _COMPANIONS if os.path.exists(path + each)
    ):  # The mark goes last, in case of a kill.
        os.replace(path + suffix, aside + suffix)
    Path(aside + CORRUPT_MARK).unlink()
    _log.error("%s", report(path))
    return Database(path)


def _beside(path: str, suffix: str) -> list[Path]:
    """By exact names, since the user may keep copies of their own there."""
    pattern = re.compile(re.escape(Path(path).name) + suffix)
    return sorted(each for each in Path(path).parent.glob("*") if pattern.fullmatch(each.name))


def backups(path: str) -> list[Path]:
    return _beside(path, r"\.format-\d+(?:-partial)?")


def set_aside(path: str) -> list[Path]:
    return _beside(path, r"\.corrupt-\d{8}-\d{6}(?:-wal|-shm|-head)?")


def report(path: str) -> str:
    aside = [each for each in set_aside(path) if each.name[-1].isdigit()]
    if not aside:
        return ""
    if not aside[-1].stat().st_size:
        return (
            "The database was deleted or emptied. Decisions and memories are back from their files; earlier sessions, jobs, "
            f"proposals and audit events are lost. Delete {aside[-1]} to end this notice."
        )
    return (
        f"The database was corrupt, and is set aside as {aside[-1]}. Decisions and memories are back from their files; "
        "earlier sessions, jobs, proposals and audit events are only in that file, which expires as session data does. "
        "Move it to keep it, or delete it."
    )
