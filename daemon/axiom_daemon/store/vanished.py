"""Records whose only file disappeared before it was committed."""

from axiom_daemon.store.database import Database


def add(db: Database, project: str, labels: dict[str, str]) -> None:
    """Note the records with these ids, each with a label to show."""
    rows = [(project, record_id, label) for record_id, label in labels.items()]
    db.run_many("INSERT OR REPLACE INTO vanished VALUES (?, ?, ?, 0)", rows)


def ids(db: Database, project: str) -> list[str]:
    return [record_id for (record_id,) in db.run("SELECT id FROM vanished WHERE project = ?", project)]


def unreported(db: Database, project: str) -> dict[str, str]:
    """Return the labels, by id, of the records that no briefing has named yet."""
    return dict(db.run("SELECT id, title FROM vanished WHERE project = ? AND NOT reported", project))


def mark_reported(db: Database, project: str) -> None:
    db.run("UPDATE vanished SET reported = 1 WHERE project = ? AND NOT reported", project)
