"""Every revision seen of every record, and which one each checkout's files hold."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from axiom_client.protocol.decisions import Content, Decision
from axiom_daemon import clock
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records.ruling import Ruling
from axiom_daemon.secrets import redact
from axiom_daemon.store import keywords, queue
from axiom_daemon.store.database import Database


class Held(Struct, frozen=True, gc=False):
    """One revision of a decision, and the file that has it."""

    decision: Decision
    key: str
    """`ID:REVISION`."""
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.decision.id

    @property
    def revision(self) -> str:
        return self.key.partition(":")[2]

    @property
    def age(self) -> tuple[str, str]:
        """Sorts the oldest first."""
        return self.decision.created, self.key


class HeldRuling(Struct, frozen=True, gc=False):
    ruling: Ruling
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.ruling.id


Record = Held | HeldRuling


def hold(decision: Decision, name: str, digest: str) -> Held:
    return Held(decision, f"{decision.id}:{decision_file.revision_of(decision)}", name, digest)


def details(content: Content) -> str:
    """All that search matches besides the title."""
    rejected = f"Rejected: {'; '.join(content.alternatives)}" if content.alternatives else ""
    return "\n".join(filter(None, (content.rationale, *content.constraints, rejected)))


def keep(db: Database, project: str, record: Record, text: str) -> bool:
    """Store a revision, with its file's text, and queue it for the index. False if it was already stored."""
    value, key = (record.decision, record.key) if isinstance(record, Held) else (record.ruling, "")
    inserted = db.run(
        "INSERT OR IGNORE INTO revisions (project, digest, name, id, key, record, text, seen)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
        *(project, record.digest, record.name, value.id, key, msgspec.json.encode(value), redact(text), clock.now()),
    )
    if not inserted:
        db.run("UPDATE revisions SET seen = ? WHERE project = ? AND digest = ?", clock.now(), project, record.digest)
    if inserted and isinstance(record, Held):
        ((copies,),) = db.run("SELECT count(*) FROM revisions WHERE project = ? AND key = ?", project, key)
        if copies == 1:
            keywords.add(db, inserted[0][0], record.decision.title, details(record.decision))
            queue.put(db, "index", project, [key])
    return bool(inserted)


def _decode(name: str, digest: str, key: str, record: bytes) -> Record:
    if key:
        return Held(msgspec.json.decode(record, type=Decision), key, name, digest)
    return HeldRuling(msgspec.json.decode(record, type=Ruling), name, digest)


def _latest(db: Database, project: str, column: str, value: str) -> Held | None:
    rows = db.run(
        f"SELECT name, digest, key, record FROM revisions WHERE project = ? AND {column} = ? AND key != ''"
        " ORDER BY seen DESC LIMIT 1",
        *(project, value),
    )
    record = _decode(*rows[0]) if rows else None
    return record if isinstance(record, Held) else None


def by_key(db: Database, project: str, key: str) -> Held | None:
    return _latest(db, project, "key", key)


def last_seen(db: Database, project: str, decision_id: str) -> Held | None:
    return _latest(db, project, "id", decision_id)


def last_file(db: Database, project: str, record_id: str) -> tuple[str, str]:
    """The name and text of the file in which a decision or ruling was last seen."""
    ((name, text),) = db.run(
        "SELECT name, text FROM revisions WHERE project = ? AND id = ? ORDER BY seen DESC LIMIT 1", project, record_id
    )
    return name, text


def decision_ids(db: Database, project: str) -> set[str]:
    return {each for (each,) in db.run("SELECT id FROM revisions WHERE project = ? AND key != ''", project)}


def keys(db: Database, project: str) -> set[str]:
    return {key for (key,) in db.each("SELECT key FROM revisions WHERE project = ? AND key != ''", project)}


def first_number(db: Database, project: str, keys: Iterable[str]) -> int:
    """The number of the earliest stored revision among `keys`."""
    statement = (
        "SELECT min(+number) FROM json_each(?) AS wanted CROSS JOIN revisions ON project = ? AND revisions.key = value"
    )
    return int(db.run(statement, msgspec.json.encode(list(keys)).decode(), project)[0][0] or 0)


def known_roots(db: Database, project: str) -> list[str]:
    return [root for (root,) in db.run("SELECT DISTINCT root FROM files WHERE project = ?", project)]


def files_of(db: Database, project: str, root: str) -> Iterator[tuple[int, Record]]:
    """The stamp and last good record of each file that the checkout had when it was last read.

    They come in the order first seen, so that of two files with one id, the original stays in force.
    """
    for stamp, *row in db.each(
        "SELECT stamp, files.name, digest, key, record FROM files JOIN revisions USING (project, digest)"
        " WHERE project = ? AND root = ? ORDER BY (SELECT min(+first.number) FROM revisions AS first"
        " WHERE first.project = files.project AND first.id = revisions.id AND first.name = files.name)",
        *(project, root),
    ):
        yield stamp, _decode(*row)


def note_file(db: Database, project: str, root: str, stamp: int, record: Record) -> None:
    db.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)", project, root, record.name, stamp, record.digest)


def forget_file(db: Database, project: str, root: str, name: str) -> None:
    db.run("DELETE FROM files WHERE project = ? AND root = ? AND name = ?", project, root, name)
