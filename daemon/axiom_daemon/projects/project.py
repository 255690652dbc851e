"""A project as the store's thread has it: the records that are in the database too."""

from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, NamedTuple

from axiom_client.errors import AxiomError
from axiom_daemon import journal
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.git import head
from axiom_daemon.projects import revisions
from axiom_daemon.projects.files import FileChange
from axiom_daemon.projects.git_cache import Identity
from axiom_daemon.projects.reader import RecordReader
from axiom_daemon.projects.record import Record
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout, pack
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database
from axiom_daemon.store.revisions import forget_file, note_file
from axiom_shims.location import Location

_WORDS_OF_A_RECORD = ("title", "file", "files", "reason", "note", "paths")


class Checkout(NamedTuple):
    location: Location
    records: dict[str, Record]
    """By name under `.axiom/`, the records of this checkout's own files."""
    author: str
    branch: str


class Project:
    """Changed only on the store's thread. Its snapshot is replaced whole, so other threads may read that."""

    def __init__(
        self,
        db: Database,
        reader: RecordReader,
        on_change: Callable[[], None] = lambda: None,
        *,
        is_personal: bool = False,
    ) -> None:
        self.is_personal = is_personal
        """Whether it holds the user's own records, and is no repository."""
        self.db = db
        self.reader = reader
        self.path = reader.path
        self.id = reader.id
        self.snapshot = reader.snapshot
        self.identities: dict[str, Identity] = {}
        """By root, as git last gave them to a request."""
        self._on_change = on_change
        self._removed: dict[str, Record] = {}

    @property
    def has_removed_records(self) -> bool:
        """Whether `take_lost` may have something to return."""
        return bool(self._removed)

    @property
    def views(self) -> dict[str, View]:
        """Each checkout's view, by root."""
        return self.snapshot.views

    @property
    def checkouts(self) -> dict[str, Checkout]:
        """Each checkout, by root."""
        return {
            root: Checkout(checkout.location, checkout.on_disk, *self.identities.get(root, Identity()))
            for root, checkout in self.snapshot.checkouts.items()
        }

    def save_changed_records(self, log: Callable[[], None] | None = None) -> None:
        """Store what the reader has read, then adopt its snapshot.

        `log` joins the transaction. Raises StoreError, after which the next call tries the same changes again.
        """
        snapshot, changes = self.reader.unsaved()
        if changes or log:
            with self.db.transaction():
                if log:
                    log()
                for root, files in changes.items():
                    self._save(root, files)
            self.reader.mark_saved(changes)
        if snapshot is not self.snapshot or log:
            self.snapshot = snapshot
            self._on_change()

    def write(self, root: str, files: dict[str, str], actor: Actor, log: Callable[[], None]) -> None:
        """Write files under `.axiom/` and store their records as for any other change. `log` joins that transaction."""
        if not actor.is_person:
            self._keep_refusals(root, files)
        self._note_for_undo(root, files)
        self.reader.write(root, files)
        try:
            self.save_changed_records(log)
        except AxiomError as error:
            raise AxiomError(f"{error} What was written under {layout.path_of(root)} is safe.") from error

    def _keep_refusals(self, root: str, names: Container[str]) -> None:
        """Raise AxiomError if one of the files holds a refused change, which would count once it was saved again."""
        for refusal in self.snapshot.checkouts[root].refusals:
            if refusal.name in names and not refusal.source:
                raise AxiomError(f"Nothing was changed. In {refusal.file}, {refusal.message}")

    def delete(self, root: str, records: list[Record], log: Callable[[], None]) -> None:
        """Delete records' files on purpose, so that they are not reported as having vanished. Raises AxiomError."""
        names = [record.name for record in records]
        self._note_for_undo(root, names)
        self.reader.delete(root, names)
        self.save_changed_records(log)
        for record in records:
            self._removed.pop(record.id, None)

    def _note_for_undo(self, root: str, names: Iterable[str]) -> None:
        open_journal = journal.current()
        if open_journal is None or root not in self.checkouts:
            return
        open_journal.branches[root] = head.branch(self.checkouts[root].location.git_dir)
        if self.reader.edits:
            edits = self.reader.edits.read()
            open_journal.refused_files += [name for name in names if edits.refusal_of(root, name)]

    def replace_pack(self, root: str, name: str, texts: Mapping[str, str] | None, log: Callable[[], None]) -> None:
        """Replace or remove a pack's copy. Raises AxiomError."""
        self.reader.replace_pack(root, name, texts)
        self.save_changed_records(log)

    def audit(self, kind: str, actor: Actor, subject: str = "", /, **payload: Any) -> None:
        """Add an event of this project's to the audit trail. That can be exported, so it gets no personal record's words."""
        if self.is_personal:
            payload = {name: value for name, value in payload.items() if name not in _WORDS_OF_A_RECORD}
        audit.record(self.db, self.id, kind, actor, subject, **payload)

    def take_lost(self) -> list[Record]:
        """Return, once each, the records whose files have been removed and that no checkout has any more."""
        removed, self._removed = self._removed, {}
        views = self.views.values()
        return [record for record in removed.values() if not any(view.has_record(record.id) for view in views)]

    def _save(self, root: str, changes: dict[str, FileChange]) -> None:
        removed_names = []
        for name, change in changes.items():
            if change.record is None:
                self._note_removed(root, name)
                removed_names.append(name)
            else:
                if revisions.keep(self.db, self.id, change.record, change.text):
                    self.audit("record.seen", DAEMON, change.record.id, file=name, digest=change.record.digest)
                note_file(self.db, self.id, root, name, change.stamp, change.record.digest)
        if removed_names:
            self.audit("records.removed", DAEMON, checkout=root, files=sorted(removed_names))

    def _note_removed(self, root: str, name: str) -> None:
        record = revisions.last_in_file(self.db, self.id, root, name)
        if record and not pack.pack_of(name):  # A pack's file comes and goes only with its whole copy.
            self._removed[record.id] = record
        forget_file(self.db, self.id, root, name)
