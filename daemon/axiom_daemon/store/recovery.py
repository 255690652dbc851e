"""Setting a corrupt database aside. The records then come back from their files, as after a fresh clone."""

import logging
import os
import time
from pathlib import Path

from axiom_daemon.store.database import CORRUPT_MARK, Database, StoreError

_log = logging.getLogger(__name__)
_COMPANIONS = ("-wal", "-shm", "-head", "", CORRUPT_MARK)


def open_or_replace(path: str) -> Database:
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


def copies(path: str) -> list[Path]:
    """Backups from before a migration, and databases that were set aside."""
    return sorted(Path(path).parent.glob(f"{Path(path).name}.*"))


def report(path: str) -> str:
    aside = [each for each in copies(path) if ".corrupt-" in each.name and each.name[-1].isdigit()]
    return (
        f"The database was corrupt, and is set aside as {aside[-1]}. Decisions and memories are back from their files; "
        "earlier sessions, jobs, proposals and audit events are only in that file. Move or delete it to end this notice."
        if aside
        else ""
    )
