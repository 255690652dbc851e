"""How far a capture has got. It is stored with each page's proposals, in one transaction.

A pass reads a list from its most recently updated item back to where the last pass began. An item that is updated
meanwhile moves to the front, where the next pass finds it.
"""

import msgspec
from msgspec import Struct, field

from axiom_daemon.store import captures
from axiom_daemon.store.database import Database

LISTS = {
    "pulls": "pulls?state=closed&sort=updated&direction=desc&per_page=100",
    "issues": "issues?state=all&sort=updated&direction=desc&per_page=100",
    "releases": "releases?per_page=100",
}


class Pass(Struct):
    """How far one of GitHub's lists has been read."""

    done_through: str = ""
    """Every item that was last updated by this time has been read."""
    etag: str = ""
    """The first page's ETag when the last whole pass began."""
    resume_at: str = ""
    """The last page that was finished. It is read again, since items may have moved up into it."""
    newest: str = ""
    """What `done_through` becomes when the current pass ends."""
    newest_etag: str = ""
    """What `etag` becomes when the current pass ends."""


class Cursor(Struct):
    """The progress and the schedule of one project's capture from one repository."""

    passes: dict[str, Pass] = {}
    """By list and `--since`."""
    not_before: float = 0
    """When the rate limit next allows a request."""
    failures: int = field(default=0, name="strikes")
    """Rate limits in a row that gave no time."""
    every_hours: int = 0
    """Zero if the capture is not scheduled."""
    since: str = ""
    root: str = ""
    due: float = 0
    problem: str = ""
    """Why the last capture stopped."""


def load(db: Database, project: str, source: str) -> Cursor:
    """Return the stored cursor, or a new cursor for a first capture."""
    encoded = captures.load_cursor(db, project, source)
    if encoded is None:
        return Cursor()
    return msgspec.json.decode(encoded, type=Cursor)


def save(db: Database, project: str, source: str, cursor: Cursor) -> None:
    captures.save_cursor(db, project, source, msgspec.json.encode(cursor))


def scheduled(db: Database) -> list[tuple[str, Cursor]]:
    """Return the source and the cursor of each capture that runs on a schedule."""
    found = []
    for source, encoded in captures.all_cursors(db):
        cursor = msgspec.json.decode(encoded, type=Cursor)
        if cursor.every_hours:
            found.append((source, cursor))
    return found


def is_seen(db: Database, project: str, url: str) -> bool:
    """Say whether an earlier capture has dealt with the item at `url`."""
    return captures.is_seen(db, project, url)


def mark_seen(db: Database, project: str, url: str) -> None:
    """Have later captures skip the item at `url`."""
    captures.mark_seen(db, project, url)
