"""Work that waits for the independent judge."""

from collections.abc import Set

from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.settings import Settings
from axiom_daemon.store import queue
from axiom_daemon.wakeup import Wakeup


class JudgeQueue:
    def __init__(self, settings: Settings) -> None:
        self.wakeup = Wakeup()
        self.model: str | None = None
        """The model to ask while a `check` that named one runs."""
        self._settings = settings

    @property
    def is_on(self) -> bool:
        return self._settings.values.judge != "off"

    def ask_about(self, conflict_log: ConflictLog, keys: Set[str]) -> None:
        """Queue these revisions for review. Runs on the store's thread."""
        queue.put(conflict_log.db, "judge", conflict_log.project.id, sorted(keys))
        conflict_log.mark_asked(keys)
        self.wakeup.set()

    def ask_about_unjudged(self, conflict_log: ConflictLog, keys: list[str]) -> None:
        """Queue those that the judge has not reviewed, if it is on. Runs on the store's thread."""
        if self.is_on:
            self.ask_about(conflict_log, set(keys) - conflict_log.judged)
