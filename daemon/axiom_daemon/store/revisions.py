"""Every revision seen of every record, and which of them each checkout's files hold."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from axiom_daemon import clock
from axiom_daemon.store.database import Database


class Revision(NamedTuple):
    project: str
    digest: str
    name: str
    id: str
    collection: str
    key: str
    record: bytes
    text: str


def add(db: Database, revision: Revision) -> int | None:
    """Store a revision and return its number. For one that is stored already, note the time and return None."""
    inserted = db.run(
        "INSERT OR IGNORE INTO revisions (project, digest, name, id, collection, key, record, text, seen)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
        *revision,
        clock.now(),
    )
    if inserted:
        return int(inserted[0][0])
    statement = "UPDATE revisions SET seen = ? WHERE project = ? AND digest = ?"
    db.run(statement, clock.now(), revision.project, revision.digest)
    return None


def count_with_key(db: Database, collection: str, key: str) -> int:
    return int(db.run("SELECT count(*) FROM revisions WHERE collection = ? AND key = ?", collection, key)[0][0])


def with_key(db: Database, collection: str, key: str) -> tuple[str, bytes] | None:
    """Return the file name and encoded record of a revision, if it is stored."""
    rows = db.run("SELECT name, record FROM revisions WHERE collection = ? AND key = ? LIMIT 1", collection, key)
    return rows[0] if rows else None


def of_record(db: Database, project: str, record_id: str) -> list[tuple[str, bytes, str, str]]:
    """Return the file name, encoded record, text and time last seen of each revision of a record, the latest first."""
    statement = "SELECT name, record, text, seen FROM revisions WHERE project = ? AND id = ? ORDER BY seen DESC"
    return db.run(statement, project, record_id)


def keys(db: Database, collection: str) -> set[str]:
    return {key for (key,) in db.each("SELECT key FROM revisions WHERE collection = ?", collection)}


def first_of_each_key(db: Database) -> Iterator[tuple[int, str, bytes]]:
    """Yield the number, file name and encoded record of the earliest revision with each key."""
    return db.each("SELECT min(number), name, record FROM revisions WHERE key != '' GROUP BY collection, key")


def first_number(db: Database, collection: str, wanted: Iterable[str]) -> int:
    """Return the number of the earliest stored revision that has one of these keys."""
    statement = "SELECT min(+number) FROM json_each(?) CROSS JOIN revisions ON collection = ? AND revisions.key = value"
    rows = db.run(statement, msgspec.json.encode(list(wanted)).decode(), collection)
    return int(rows[0][0] or 0)


def known_roots(db: Database, project: str) -> list[str]:
    """Return the project's checkouts that had any record when they were last read."""
    return [root for (root,) in db.run("SELECT DISTINCT root FROM files WHERE project = ?", project)]


def files_of(db: Database, project: str, root: str) -> Iterator[tuple[int, str, bytes, bool]]:
    """Yield the stamp, name and last good record of each file that a checkout had when it was last read.

    With each comes whether its text has the word "enforcement".
    They come in the order first seen, so that of two files with one id, the original stays in force.
    """
    return db.each(
        "SELECT stamp, files.name, record, text LIKE '%enforcement%' FROM files JOIN revisions USING (project, digest)"
        " WHERE project = ? AND root = ? ORDER BY (SELECT min(+first.number) FROM revisions AS first"
        " WHERE first.project = files.project AND first.id = revisions.id AND first.name = files.name)",
        project,
        root,
    )


def note_file(db: Database, project: str, root: str, name: str, stamp: int, digest: str) -> None:
    db.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)", project, root, name, stamp, digest)


def forget_file(db: Database, project: str, root: str, name: str) -> None:
    db.run("DELETE FROM files WHERE project = ? AND root = ? AND name = ?", project, root, name)


def record_in_file(db: Database, project: str, root: str, name: str) -> bytes | None:
    """Return the encoded record that a file held when it was last read."""
    statement = (
        "SELECT record FROM files JOIN revisions USING (project, digest)"
        " WHERE project = ? AND root = ? AND files.name = ?"
    )
    rows = db.run(statement, project, root, name)
    return bytes(rows[0][0]) if rows else None
