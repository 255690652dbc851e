"""The reasons for which a daemon leaves of its own accord."""

import time
from itertools import cycle, islice
from pathlib import Path

import axiom_client
import axiom_daemon
import axiom_shims
from axiom_daemon.api.core import Core
from axiom_daemon.capture.github import cursor
from axiom_daemon.records.reading import stamp_of
from axiom_daemon.server.lock import LifetimeLock
from axiom_daemon.store import queue

# An installer replaces every file, so any one shows an upgrade. A changed checkout shows within a round of them all.
_FILES_A_LOOK = 12
_LONGEST_DRAIN_SECONDS = 120


class ShutdownWatch:
    def __init__(self, core: Core, lock: LifetimeLock, *, is_service: bool) -> None:
        self._core, self.lock, self._is_service = core, lock, is_service
        folders = (Path(package.__file__ or "").parent for package in (axiom_shims, axiom_client, axiom_daemon))
        stamps = [(path, stamp_of(path)) for folder in folders for path in map(str, folder.rglob("*.py"))]
        self._version_file = next(each for each in stamps if each[0] == axiom_client.__file__)
        self._files = cycle(stamps)
        self._outdated_at: float | None = None

    async def reason_to_stop(self) -> str:
        core, now = self._core, time.monotonic()
        if not self.lock.is_intact():
            return "The lock file was deleted, and there must never be a second writer"
        if stamp_of(core.db.path) is None:
            return "The database was deleted, and what is written to it now would be lost"
        if core.db.is_corrupt:
            return "The database is corrupt, and the next daemon will set it aside"
        looked_at = (self._version_file, *islice(self._files, _FILES_A_LOOK))
        if self._outdated_at is None and any(stamp_of(path) != stamp for path, stamp in looked_at):
            self._outdated_at = now
        if self._outdated_at is not None and (
            not core.traffic.busy or now - self._outdated_at > _LONGEST_DRAIN_SECONDS
        ):
            return "The installed files have changed"
        is_quiet = (
            not (self._is_service or core.traffic.busy)
            and now - core.traffic.last_at > core.settings.values.idle_seconds
        )
        return "Nothing has needed it for a long time" if is_quiet and not await core.store.run(self._has_work) else ""

    def _has_work(self) -> bool:
        db, is_judging = self._core.db, self._core.settings.values.judge != "off"
        is_indexing = self._core.worker.info.state in ("loading", "downloading", "ready") and queue.length(db, "index")
        return bool(is_indexing or (is_judging and queue.length(db, "judge")) or cursor.scheduled(db))
