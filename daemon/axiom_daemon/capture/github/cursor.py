"""How far a capture has got. It is stored with each page's proposals, in one transaction.

A pass reads a list from its most recently updated item back to where the last pass began. An item that is updated
meanwhile moves to the front, where the next pass finds it.
"""

import msgspec
from msgspec import Struct

from axiom_daemon.store.database import Database

LISTS = {
    "pulls": "pulls?state=closed&sort=updated&direction=desc&per_page=100",
    "issues": "issues?state=all&sort=updated&direction=desc&per_page=100",
    "releases": "releases?per_page=100",
}


class Pass(Struct):
    done_through: str = ""
    etag: str = ""
    """Of the first page, when the last whole pass began."""
    resume_at: str = ""
    """The last page that was finished. It is read again, since items may have moved up into it."""
    newest: str = ""
    newest_etag: str = ""


class Cursor(Struct):
    passes: dict[str, Pass] = {}
    """By list and `--since`."""
    not_before: float = 0
    strikes: int = 0
    """Rate limits in a row that gave no time."""
    every_hours: int = 0
    since: str = ""
    root: str = ""
    due: float = 0
    problem: str = ""
    """Why the last capture stopped."""


def load(db: Database, project: str, source: str) -> Cursor:
    rows = db.run("SELECT cursor FROM captures WHERE project = ? AND source = ?", project, source)
    return msgspec.json.decode(rows[0][0], type=Cursor) if rows else Cursor()


def save(db: Database, project: str, source: str, cursor: Cursor) -> None:
    db.run("INSERT OR REPLACE INTO captures VALUES (?, ?, ?)", project, source, msgspec.json.encode(cursor))


def scheduled(db: Database) -> list[tuple[str, Cursor]]:
    found = (
        (source, msgspec.json.decode(row, type=Cursor)) for source, row in db.run("SELECT source, cursor FROM captures")
    )
    return [(source, cursor) for source, cursor in found if cursor.every_hours]


def is_seen(db: Database, project: str, url: str) -> bool:
    return bool(db.run("SELECT 1 FROM captured WHERE project = ? AND url = ?", project, url))


def mark_seen(db: Database, project: str, url: str) -> None:
    db.run("INSERT OR IGNORE INTO captured VALUES (?, ?)", project, url)
