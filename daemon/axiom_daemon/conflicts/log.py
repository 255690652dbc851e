"""A project's stored findings and reviews."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import msgspec

from axiom_client.protocol.decisions import Checked, CheckTally
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.findings import Finding, FindingIndex
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.store import findings as table
from axiom_daemon.store.database import Database

JUDGE = Actor("judge")


def stored_findings(db: Database, project_id: str) -> Iterable[Finding]:
    return (msgspec.json.decode(encoded, type=Finding) for encoded in table.of_project(db, project_id))


class ConflictLog(FindingIndex):
    """Used on the store's thread. Other threads only look at `version`, and for a key in `reviewed`."""

    def __init__(self, project: Project, on_change: Callable[[], None] = lambda: None) -> None:
        """`on_change` is called once a change to the findings or the reviews has been committed."""
        super().__init__(stored_findings(project.db, project.id))
        self.project = project
        self.db = project.db
        self.version = 0
        """Rises with each change to the findings."""
        self.checked: defaultdict[str, set[str]] = defaultdict(set)
        """For each checkout, the keys that the rules have compared with its other decisions."""
        reviews = table.reviews(self.db, project.id)
        self.reviewed = {key for key, reviewer in reviews if reviewer != table.NOBODY_YET}
        """The keys that were reviewed on this machine. A view has those of the review files."""
        self.judged = {key for key, reviewer in reviews if reviewer == str(JUDGE)}
        self.asked = {key for key, reviewer in reviews if reviewer == table.NOBODY_YET}
        """The keys that an agent or the judge has been asked to review."""
        self._on_change = on_change

    def add(self, findings: Iterable[Finding], actor: Actor) -> None:
        """Store and audit those of the findings that are new."""
        latest = {(found.conflict, found.variant): found for found in findings}
        new = [found for found in latest.values() if not self.has(found)]
        if not new:
            return
        with self.db.transaction():
            for found in new:
                table.put(self.db, self.project.id, found.conflict, found.variant, msgspec.json.encode(found))
                self.project.audit("conflict.found", actor, found.conflict, **msgspec.to_builtins(found))
        self.remember(new)
        self._note_new_version()

    def withdraw(self, findings: list[Finding]) -> None:
        if not findings:
            return
        table.remove(self.db, self.project.id, [(found.conflict, found.variant) for found in findings])
        self.forget(findings)
        self._note_new_version()

    def mark_reviewed(self, record: DecisionRecord, reviewer: Actor, against: list[str]) -> None:
        with self.db.transaction():
            table.add_review(self.db, self.project.id, record.key, str(reviewer))
            self.project.audit("decision.reviewed", reviewer, record.id, key=record.key, conflicts=against)
        self.reviewed.add(record.key)
        if reviewer == JUDGE:
            self.judged.add(record.key)
        self._on_change()

    def mark_asked(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self.asked:
            table.ask_for_reviews(self.db, self.project.id, new)
            self.asked.update(new)

    def is_reviewed(self, view: View, key: str) -> bool:
        """Say whether a revision has had a full review, on this machine or by the checkout's files."""
        return key in self.reviewed or key in view.reviews.reviewed

    def how_checked(self, view: View, record: DecisionRecord) -> Checked:
        """Say how far a decision has been compared with the others."""
        if self.is_reviewed(view, record.key):
            return "reviewed"
        if record.key in view.reviews.spot_checked:
            return "spot-checked"
        is_waiting = record.key in self.asked or record.key not in self.checked[view.root]
        if is_waiting and record.key in view.live:
            return "pending"
        return "rules only"

    def tally(self, view: View) -> CheckTally:
        """Count the active decisions by how far they have been checked."""
        unreviewed = {record.key for record in view.active.values()} - self.reviewed - view.reviews.reviewed
        unseen = unreviewed - view.reviews.spot_checked
        rules_only = (unseen & self.checked[view.root]) - self.asked
        return CheckTally(
            reviewed=len(view.active) - len(unreviewed),
            spot_checked=len(unreviewed) - len(unseen),
            rules_only=len(rules_only),
            pending=len(unseen) - len(rules_only),
        )

    def _note_new_version(self) -> None:
        self.version += 1
        self._on_change()
