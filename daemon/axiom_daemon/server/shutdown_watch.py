"""When a daemon stops of its own accord."""

import time
from itertools import cycle, islice
from pathlib import Path

import axiom_client
import axiom_daemon
import axiom_shims
from axiom_daemon.capture.github import cursor
from axiom_daemon.guard import blocks
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.server.lock import LifetimeLock
from axiom_daemon.settings import Settings
from axiom_daemon.stamps import stamp_of
from axiom_daemon.store import queue
from axiom_daemon.store.database import Database
from axiom_daemon.worker.supervisor import Worker

# An installer replaces every file, so any one shows an upgrade. A changed checkout shows within a round of them all.
_FILES_A_LOOK = 24
_LONGEST_DRAIN_SECONDS = 120


class _InstalledFiles:
    """Axiom's own source files, as they were when the daemon started."""

    def __init__(self) -> None:
        stamps = {}
        for package in (axiom_shims, axiom_client, axiom_daemon):
            for path in Path(package.__file__ or "").parent.rglob("*.py"):
                stamps[str(path)] = stamp_of(path)
        self._stamps = stamps
        self._paths = cycle(stamps)

    def look_for_change(self) -> bool:
        """Compare the file that holds the version, and the next few others, and say whether any has changed."""
        paths = (str(axiom_client.__file__), *islice(self._paths, _FILES_A_LOOK))
        return any(stamp_of(path) != self._stamps[path] for path in paths)


class ShutdownWatch:
    def __init__(
        self,
        lock: LifetimeLock,
        projects: OpenProjects,
        settings: Settings,
        worker: Worker,
        tasks: Tasks,
        *,
        is_service: bool,
    ) -> None:
        self.lock = lock
        self._projects = projects
        self._store = projects.store
        self._settings = settings
        self._worker = worker
        self._tasks = tasks
        self._is_service = is_service
        self._files = _InstalledFiles()
        self._outdated_at: float | None = None

    async def look(self) -> str:
        """Return why the daemon should stop now, or nothing. Call it every second or so."""
        if blocks.are_waiting():  # They were made by `axiomd --once`, or while the database was failing.
            self._projects.needs_upkeep.set()
        if not self.lock.is_intact():
            return "The lock file was deleted, and there must never be a second writer"
        if stamp_of(self._store.db.path) is None:
            return "The database was deleted, and what is written to it now would be lost"
        if self._store.db.is_corrupt:
            return "The database is corrupt, and the next daemon will set it aside"
        if self._outdated_at is None and self._files.look_for_change():
            self._outdated_at = time.monotonic()
        if self._is_ready_for_upgrade():
            return "The installed files have changed"
        if self._is_unused() and not await self._has_queued_work():
            return "Nothing has needed it for a long time"
        return ""

    def _is_ready_for_upgrade(self) -> bool:
        if self._outdated_at is None:
            return False
        return not self._tasks.requests_in_hand or time.monotonic() - self._outdated_at > _LONGEST_DRAIN_SECONDS

    def _is_unused(self) -> bool:
        if self._is_service or self._tasks.requests_in_hand:
            return False
        return time.monotonic() - self._tasks.last_request_at > self._settings.values.idle_seconds

    async def _has_queued_work(self) -> bool:
        can_index = self._worker.info.state in ("loading", "downloading", "ready")
        can_judge = self._projects.judge.is_on

        def look(db: Database) -> bool:
            if can_index and queue.length(db, "index"):
                return True
            if can_judge and queue.length(db, "judge"):
                return True
            return bool(cursor.scheduled(db))

        return await self._store.run(look, self._store.db)
