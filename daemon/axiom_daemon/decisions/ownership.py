"""Which decisions and checks are a session's own, and so its to withdraw."""

from collections.abc import Container

from axiom_daemon.projects.record import CheckRecord, DecisionRecord
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.store import authorship
from axiom_daemon.store.database import Database


class Ownership:
    """Answers for one session in one checkout. `committed` names the records that are in the checkout's HEAD."""

    def __init__(self, db: Database, snapshot: Snapshot, root: str, session: str, committed: Container[str]) -> None:
        self.view = snapshot.views[root]
        self.session = session
        self._db = db
        self._snapshot = snapshot
        self._files = snapshot.checkouts[root].in_force
        self._committed = committed

    def is_own_draft(self, decision_id: str) -> bool:
        """Say whether the session recorded a decision, and no commit, approval or ruling has made it standing."""
        record = self.view.decisions.get(decision_id)
        if record is None or record.name not in self._files or record.name in self._committed:
            return False
        if not self._was_recorded_by_session(record):
            return False
        if authorship.was_taken_up(self._db, self._snapshot.project_id, decision_id):
            return False
        by_people = [ruling for ruling in self.view.rulings.values() if not ruling.agent]
        return not any(decision_id in (ruling.winner, ruling.exception, ruling.amended) for ruling in by_people)

    def is_own_check(self, name: str) -> bool:
        """Say whether the session added the check in a file, and neither a commit nor a person's change has made it standing."""
        record = self._files.get(name)
        if not self.session or not isinstance(record, CheckRecord) or name in self._committed:
            return False
        sessions = authorship.sessions_that_wrote_check(self._db, self._snapshot.project_id, record.id)
        if sessions:
            return sessions == {self.session}
        author = self._snapshot.authors.get(record.name)
        return author is not None and author.session == self.session and author.may_withdraw

    def _was_recorded_by_session(self, record: DecisionRecord) -> bool:
        if not self.session:
            return False
        recorder = authorship.recording_session(self._db, self._snapshot.project_id, record.id)
        if recorder is not None:
            return recorder == self.session
        author = self._snapshot.author_of(record)
        return author is not None and author.session == self.session and author.may_withdraw


def decisions_of(snapshot: Snapshot, root: str, session: str) -> dict[str, str]:
    """Return when the session made each decision that it has made in a checkout, by id.

    A file that the session wrote itself can claim any time, so for that one it is when Axiom saw it written.
    """
    made = {}
    for record in snapshot.views[root].by_key.values():
        author = snapshot.author_of(record)
        if author and author.session == session:
            made[record.id] = author.at
        elif record.decision.session == session:
            made[record.id] = record.decision.created
    return made
