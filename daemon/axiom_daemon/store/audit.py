"""The audit trail: each event's hash covers the one before it.

An event's hash covers a digest of its payload, not the payload, so private data can be purged without breaking the chain.
"""

import hashlib
from collections.abc import Collection
from typing import Any

import msgspec

from axiom_client.protocol.daemon import AuditEvent, AuditVerdict
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.secrets import redact_all
from axiom_daemon.store.database import Database

_PAGE_EVENTS = 2000


def _link(previous: str, fields: tuple[Any, ...]) -> str:
    return hashlib.sha256(msgspec.json.encode((previous, *fields))).hexdigest()


def _digest(payload: str) -> str:
    return hashlib.sha256(payload.encode()).hexdigest()


def record(db: Database, project: str, kind: str, actor: Actor, subject: str = "", /, **payload: Any) -> None:
    """Append an event, inside the caller's transaction if there is one."""
    text = msgspec.json.encode(redact_all(payload)).decode()
    with db.transaction():
        seq, previous = (db.run("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1") or [(0, "")])[0]
        fields = (seq + 1, clock.now(), project, kind, str(actor), actor.session, subject, _digest(text))
        db.run("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *fields, _link(previous, fields), text)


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


def verify(db: Database) -> AuditVerdict:
    """Walk the chain, and name the first event that was altered, removed or moved."""
    previous, count = "", 0
    for count, (*fields, link, payload) in enumerate(db.each("SELECT * FROM audit ORDER BY seq"), start=1):
        is_whole = payload is None or _digest(payload) == fields[-1]
        if fields[0] != count or link != _link(previous, tuple(fields)) or not is_whole:
            return AuditVerdict(count - 1, count)
        previous = link
    return AuditVerdict(count, None)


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
