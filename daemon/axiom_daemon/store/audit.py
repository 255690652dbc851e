"""The audit trail: each event's hash covers the one before it.

An event's hash covers a digest of its payload, not the payload, so private data can be purged without breaking the chain.
"""

from collections.abc import Collection, Iterator
from itertools import starmap, takewhile
from pathlib import Path
from typing import Any

import msgspec

from axiom_client import chain
from axiom_client.files import write_atomically
from axiom_client.protocol.audit import AuditEvent, AuditVerdict, QueryAudit
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.secrets import redact_all
from axiom_daemon.store.database import Database

_PAGE_EVENTS = 2000


def record(db: Database, project: str, kind: str, actor: Actor, subject: str = "", /, **payload: Any) -> None:
    """Append an event, inside the caller's transaction if there is one."""
    text = msgspec.json.encode(redact_all(payload)).decode()
    with db.transaction():
        seq, previous = (db.run("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1") or [(0, "")])[0]
        fields = (seq + 1, clock.now(), project, kind, str(actor), actor.session, subject, chain.digest(text))
        db.run("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *fields, chain.link(previous, fields), text)


def page(db: Database, after: int) -> list[AuditEvent]:
    return [
        AuditEvent(*row)
        for row in db.run("SELECT * FROM audit WHERE seq > ? ORDER BY seq LIMIT ?", after, _PAGE_EVENTS)
    ]


def of_session(db: Database, session: str) -> list[AuditEvent]:
    return [AuditEvent(*row) for row in db.run("SELECT * FROM audit WHERE session = ? ORDER BY seq", session)]


def latest(db: Database, project: str, kinds: Collection[str], limit: int, after: int = 0) -> list[AuditEvent]:
    """The last events of these kinds that have not been purged, oldest first."""
    statement = (
        "SELECT * FROM audit WHERE project = ? AND kind = ? AND seq > ? AND payload NOTNULL ORDER BY seq DESC LIMIT ?"
    )
    rows = [row for kind in kinds for row in db.run(statement, project, kind, after, limit)]
    return [AuditEvent(*row) for row in sorted(rows)[-limit:]]


def _anchor_path(db: Database) -> Path:
    return Path(f"{db.path}-head")


def _stored_anchor(db: Database) -> tuple[int, str]:
    try:
        return msgspec.json.decode(_anchor_path(db).read_bytes(), type=tuple[int, str])
    except (FileNotFoundError, msgspec.DecodeError):
        return 0, ""


def anchor(db: Database) -> None:
    """Note the chain's end outside the database. An anchor that is no longer in the chain stays, as the evidence."""
    seq, hashed = _stored_anchor(db)
    last = db.run("SELECT seq, hash FROM audit WHERE seq > ? ORDER BY seq DESC LIMIT 1", seq)
    if last and (not seq or db.run("SELECT 1 FROM audit WHERE seq = ? AND hash = ?", seq, hashed)):
        write_atomically(_anchor_path(db), msgspec.json.encode(last[0]), mode=0o600)


def verify(db: Database) -> AuditVerdict:
    known = _stored_anchor(db)
    return chain.verify(db.each("SELECT * FROM audit ORDER BY seq"), known)


def search(db: Database, project: str, query: QueryAudit, limit: int) -> list[AuditEvent]:
    """The latest first. The unary plus keeps SQLite from an index that would have to be sorted."""
    conditions = {
        "project = ?" if query.kind else "+project = ?": project,
        "kind = ?": query.kind,
        "session = ?": query.session,
        "seq < ?": query.before,
        "instr(subject || ' ' || coalesce(payload, ''), ?)": query.decision,
    }
    given = {condition: value for condition, value in conditions.items() if value}
    return [
        AuditEvent(*row)
        for row in db.run(
            f"SELECT * FROM audit WHERE {' AND '.join(given)} ORDER BY seq DESC LIMIT ?", *given.values(), limit
        )
    ]


def kinds(db: Database, project: str) -> list[str]:
    return [kind for (kind,) in db.run("SELECT DISTINCT kind FROM audit WHERE project = ? ORDER BY kind", project)]


def since(db: Database, project: str, kind: str, moment: str = "") -> Iterator[AuditEvent]:
    """The latest first."""
    rows = db.each("SELECT * FROM audit WHERE project = ? AND kind = ? ORDER BY seq DESC", project, kind)
    return takewhile(lambda event: event.at >= moment, starmap(AuditEvent, rows))


def latest_payload(db: Database, project: str, kind: str, subject: str) -> Any:
    """The payload of the last event of this kind about `subject`, or None."""
    statement = "SELECT payload FROM audit WHERE project = ? AND subject = ? AND kind = ? ORDER BY seq DESC LIMIT 1"
    rows = db.run(statement, project, subject, kind)
    return msgspec.json.decode(rows[0][0]) if rows and rows[0][0] else None


def recording_session(db: Database, project: str, decision_id: str) -> str:
    """The session that recorded a decision on this machine. Unlike the file's own field, no edit can change it."""
    rows = db.run(
        "SELECT session FROM audit WHERE project = ? AND subject = ? AND kind = 'decision.added'", project, decision_id
    )
    return str(rows[0][0]) if rows else ""
