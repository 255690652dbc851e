"""Work that waits for the independent judge."""

from collections.abc import Set

from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.enforcement.disputes import is_made_by_a_session_here
from axiom_daemon.settings import Settings
from axiom_daemon.store import queue
from axiom_daemon.wakeup import Wakeup


class JudgeQueue:
    def __init__(self, settings: Settings) -> None:
        self.wakeup = Wakeup()
        self.model: str | None = None
        """The model to ask while a `check` that named one runs."""
        self.is_checking_all = False
        """Whether a `check --all` runs, for which a teammate's review is not enough."""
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
        """Queue those that neither the judge nor a teammate has reviewed, if it is on. Runs on the store's thread."""
        if self.is_on:
            unjudged = set(keys) - conflict_log.judged
            self.ask_about(conflict_log, {key for key in unjudged if not is_reviewed_by_a_teammate(conflict_log, key)})


def is_reviewed_by_a_teammate(conflict_log: ConflictLog, key: str) -> bool:
    """Say whether a revision has a review in a file, and none from this machine. Runs on the store's thread.

    No file counts for the decision of a session here, or that session could write one to keep the judge away.
    """
    if key in conflict_log.reviewed:
        return False
    snapshot = conflict_log.project.snapshot
    for view in snapshot.views.values():
        if key in view.reviews.reviewed and key in view.live:
            return not is_made_by_a_session_here(conflict_log.db, snapshot, view.live[key])
    return False
