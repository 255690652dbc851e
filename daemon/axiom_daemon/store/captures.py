"""How far each capture from GitHub has got, and which items it has read."""

from axiom_daemon.store.database import Database


def load_cursor(db: Database, project: str, source: str) -> bytes | None:
    """Return the cursor's JSON, or None if nothing was ever captured from `source`."""
    rows = db.run("SELECT cursor FROM captures WHERE project = ? AND source = ?", project, source)
    return rows[0][0] if rows else None


def save_cursor(db: Database, project: str, source: str, cursor: bytes) -> None:
    db.run("INSERT OR REPLACE INTO captures VALUES (?, ?, ?)", project, source, cursor)


def all_cursors(db: Database) -> list[tuple[str, bytes]]:
    """Return the source and the cursor's JSON for each capture of every project."""
    return db.run("SELECT source, cursor FROM captures")


def is_seen(db: Database, project: str, url: str) -> bool:
    return bool(db.run("SELECT 1 FROM captured WHERE project = ? AND url = ?", project, url))


def mark_seen(db: Database, project: str, url: str) -> None:
    db.run("INSERT OR IGNORE INTO captured VALUES (?, ?)", project, url)
