"""Records whose only file disappeared before it was ever committed, as after `git clean` or `git stash -u`."""

from axiom_client.text import counted, one_line
from axiom_daemon.git import history
from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import Record, Searchable
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout, pack
from axiom_daemon.store import vanished as table
from axiom_daemon.store.database import Database

_MOST_NAMED = 5


def never_committed(root: str, records: list[Record]) -> list[Record]:
    """Return those of the records whose files are in no commit. It runs git."""
    committed = history.ever_committed_names(root, layout.FOLDER)
    return [record for record in records if record.name not in committed]


def note(db: Database, project: str, records: list[Record]) -> None:
    table.add(db, project, {record.id: _label(record) for record in records})


def _label(record: Record) -> str:
    if isinstance(record, Searchable):
        title, _ = record.searched
        return f"“{one_line(title, 60)}”"
    return f"({record.name.partition('/')[0]})"


def report(db: Database, project: str, view: View) -> str:
    """Return a sentence on the records that are still missing and that no briefing has named, or nothing."""
    unreported = table.unreported(db, project)
    names = [f"{record_id} {label}" for record_id, label in unreported.items() if not view.has_record(record_id)]
    if not names:
        return ""
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED} more"
    return (
        f"{counted(len(names), 'uncommitted record')} vanished from {layout.FOLDER}/: {listed}. "
        "Unless they are in a git stash, `axiomctl restore --vanished` brings them all back, "
        "and `axiomctl restore ID` one decision."
    )


def missing_ids(db: Database, project: str, view: View) -> list[str]:
    """Return the ids of the records that are still missing, other than those of a kind that this version cannot read."""
    missing = [record_id for record_id in table.ids(db, project) if not view.has_record(record_id)]
    return [record_id for record_id in missing if last_version(db, project, record_id)]


def last_version(db: Database, project: str, record_id: str) -> revisions.StoredVersion | None:
    """Return the latest version of a record that was the project's own. A pack may have had the same id since."""
    versions = revisions.versions(db, project, record_id)
    return next((version for version in versions if not pack.pack_of(version.record.name)), None)
