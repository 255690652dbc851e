"""Setting a corrupt database aside. The records then come back from their files, as after a fresh clone."""

import logging
import os
import re
import time
from pathlib import Path

from axiom_daemon.store.database import CORRUPT_MARK, Database, StoreError

_log = logging.getLogger(__name__)
# The database's files, in the order in which they are moved. The mark goes last, in case of a kill.
_SUFFIXES = ("-wal", "-shm", "-head", "", CORRUPT_MARK)
_SET_ASIDE = r"\.corrupt-\d{8}-\d{6}"


def open_or_replace(path: str) -> Database:
    """Open the database. If it is corrupt, or was deleted, set aside what is left and start a new database."""
    if _was_deleted(path):  # SQLite would start a new database without a word.
        Path(path).touch()
        Path(path + CORRUPT_MARK).touch()
    if not _is_marked_corrupt(path):
        try:
            return Database(path)
        except StoreError:
            if not _is_marked_corrupt(path):  # Opening a corrupt database marks it.
                raise
    _move_aside(path)
    _log.error("%s", report(path))
    return Database(path)


def _was_deleted(path: str) -> bool:
    """The audit trail's anchor shows that there was a database, where now there is no file or an empty file."""
    has_content = os.path.exists(path) and os.path.getsize(path) > 0
    return os.path.exists(path + "-head") and not has_content


def _is_marked_corrupt(path: str) -> bool:
    return os.path.exists(path + CORRUPT_MARK)


def _move_aside(path: str) -> None:
    new_path = f"{path}.corrupt-{time.strftime('%Y%m%d-%H%M%S')}"
    for suffix in _SUFFIXES:
        if os.path.exists(path + suffix):
            os.replace(path + suffix, new_path + suffix)
    Path(new_path + CORRUPT_MARK).unlink()


def _files_beside(path: str, suffix_pattern: str) -> list[Path]:
    # The whole name must match, since the user may keep copies of their own there.
    database = Path(path)
    pattern = re.compile(re.escape(database.name) + suffix_pattern)
    return sorted(file for file in database.parent.glob("*") if pattern.fullmatch(file.name))


def backups(path: str) -> list[Path]:
    """List the copies of the database that were made before migrations."""
    return _files_beside(path, r"\.format-\d+(?:-partial)?")


def set_aside_files(path: str) -> list[Path]:
    """List the files of the databases that have been set aside."""
    return _files_beside(path, _SET_ASIDE + "(?:-wal|-shm|-head)?")


def report(path: str) -> str:
    """Tell the user of the last database that was set aside, or return nothing if there is none."""
    databases = _files_beside(path, _SET_ASIDE)
    if not databases:
        return ""
    latest = databases[-1]
    if latest.stat().st_size == 0:
        return (
            "The database was deleted or emptied. Decisions and memories are back from their files; earlier sessions, jobs, "
            f"proposals and audit events are lost. Delete {latest} to end this notice."
        )
    return (
        f"The database was corrupt, and is set aside as {latest}. Decisions and memories are back from their files; "
        "earlier sessions, jobs, proposals and audit events are only in that file, which expires as session data does. "
        "Move it to keep it, or delete it."
    )
