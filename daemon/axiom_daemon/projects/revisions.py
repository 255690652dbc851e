"""Every revision seen of every record, and which one each checkout's files hold.

Decisions and memories are searched apart, so a project has a collection of each.
"""

from collections.abc import Iterable, Iterator

import msgspec

from axiom_daemon import clock
from axiom_daemon.projects.record import (
    FOLDERS,
    DecisionRecord,
    MemoryRecord,
    Record,
    RulingRecord,
    Searchable,
    SoulRecord,
)
from axiom_daemon.secrets import redact
from axiom_daemon.store import keywords, queue
from axiom_daemon.store.database import Database

_TYPES: dict[str, type[Record]] = dict(
    zip(FOLDERS, (DecisionRecord, RulingRecord, MemoryRecord, SoulRecord), strict=True)
)


def memories_of(project: str) -> str:
    """The collection of a project's memories. That of its decisions is the project's id."""
    return f"{project}-memory"


def keep(db: Database, project: str, record: Record, text: str) -> bool:
    """Store a revision, with its file's text, and queue it for the index. False if it was already stored."""
    key = record.key if isinstance(record, Searchable) else ""
    collection = project if isinstance(record, DecisionRecord) else memories_of(project) if key else ""
    inserted = db.run(
        "INSERT OR IGNORE INTO revisions (project, digest, name, id, collection, key, record, text, seen)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
        *(
            project,
            record.digest,
            record.name,
            record.id,
            collection,
            key,
            msgspec.json.encode(record),
            redact(text),
            clock.now(),
        ),
    )
    if not inserted:
        db.run("UPDATE revisions SET seen = ? WHERE project = ? AND digest = ?", clock.now(), project, record.digest)
    elif isinstance(record, Searchable):
        ((copies,),) = db.run("SELECT count(*) FROM revisions WHERE collection = ? AND key = ?", collection, key)
        if copies == 1:
            keywords.add(db, inserted[0][0], *record.searched)
            queue.put(db, "index", collection, [key])
    return bool(inserted)


def _decode(name: str, record: bytes) -> Record:
    return msgspec.json.decode(record, type=_TYPES[name.partition("/")[0]])


def by_key(db: Database, collection: str, key: str) -> Searchable | None:
    rows = db.run("SELECT name, record FROM revisions WHERE collection = ? AND key = ? LIMIT 1", collection, key)
    return record if rows and isinstance(record := _decode(*rows[0]), Searchable) else None


def versions(db: Database, project: str, record_id: str) -> Iterator[tuple[Record, str, str]]:
    """Each revision of one record with its file's text and when it was last seen, the latest first."""
    statement = "SELECT name, record, text, seen FROM revisions WHERE project = ? AND id = ? ORDER BY seen DESC"
    return ((_decode(name, record), text, seen) for name, record, text, seen in db.run(statement, project, record_id))


def titles(db: Database, projects: tuple[str, str], wanted: Iterable[str]) -> dict[str, str]:
    """By key, as each revision had it."""
    statement = "SELECT key, name, record FROM revisions WHERE project IN (?, ?) AND id = ? AND key = ? LIMIT 1"
    rows = (row for key in wanted for row in db.run(statement, *projects, key.partition(":")[0], key))
    found = ((key, _decode(name, record)) for key, name, record in rows)
    return {key: record.searched[0] for key, record in found if isinstance(record, DecisionRecord | MemoryRecord)}


def keys(db: Database, collection: str) -> set[str]:
    return {key for (key,) in db.each("SELECT key FROM revisions WHERE collection = ?", collection)}


def first_number(db: Database, collection: str, keys: Iterable[str]) -> int:
    """The number of the earliest stored revision among `keys`."""
    statement = "SELECT min(+number) FROM json_each(?) CROSS JOIN revisions ON collection = ? AND revisions.key = value"
    return int(db.run(statement, msgspec.json.encode(list(keys)).decode(), collection)[0][0] or 0)


def known_roots(db: Database, project: str) -> list[str]:
    return [root for (root,) in db.run("SELECT DISTINCT root FROM files WHERE project = ?", project)]


def files_of(db: Database, project: str, root: str) -> Iterator[tuple[int, Record]]:
    """The stamp and last good record of each file that the checkout had when it was last read.

    They come in the order first seen, so that of two files with one id, the original stays in force.
    """
    for stamp, name, record in db.each(
        "SELECT stamp, files.name, record FROM files JOIN revisions USING (project, digest)"
        " WHERE project = ? AND root = ? ORDER BY (SELECT min(+first.number) FROM revisions AS first"
        " WHERE first.project = files.project AND first.id = revisions.id AND first.name = files.name)",
        *(project, root),
    ):
        yield stamp, _decode(name, record)


def note_file(db: Database, project: str, root: str, stamp: int, record: Record) -> None:
    db.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)", project, root, record.name, stamp, record.digest)


def forget_file(db: Database, project: str, root: str, name: str) -> None:
    db.run("DELETE FROM files WHERE project = ? AND root = ? AND name = ?", project, root, name)
