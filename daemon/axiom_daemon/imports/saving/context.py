"""What every step of saving an import needs."""

from msgspec import Struct

from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.imports.batch import ImportBatch, Position
from axiom_daemon.projects.project import Project
from axiom_daemon.secrets import redact
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database


class SaveContext(Struct, frozen=True):
    """A batch, the project that it goes into, and who is importing it."""

    batch: ImportBatch
    project: Project
    db: Database
    actor: Actor
    is_dry_run: bool

    @property
    def root(self) -> str:
        """The root of the checkout that receives the import."""
        return self.batch.root

    def report_line(
        self, kind: str, item_id: str, title: str, status: str, change: Change, position: Position
    ) -> ImportedRecord:
        """Describe one imported item for the report, without secrets."""
        path = self.batch.display_path(position.path)
        return ImportedRecord(kind, item_id, one_line(redact(title), 300), status, change, path, position.line)

    def write(self, files: dict[str, str], kind: str, /, **payload: object) -> None:
        """Write files under `.axiom/`, with an audit event of this kind."""
        self.project.write(self.root, files, self.actor, lambda: self.record_audit_event(kind, **payload))

    def record_audit_event(self, kind: str, **payload: object) -> None:
        audit.record(self.db, self.project.id, kind, self.actor, "", **payload)
