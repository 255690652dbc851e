"""The audit trail: each event's hash covers the one before it.

An event's hash covers a digest of its payload, not the payload, so private data can be purged without breaking the chain.
"""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import astuple

from axiom_client import chain
from axiom_client.files import write_atomically
from axiom_client.protocol.audit import AuditEvent, AuditVerdict
from axiom_daemon import clock, journal
from axiom_daemon.actor import Actor
from axiom_daemon.secrets import redact_all
from axiom_daemon.store.database import Database
from axiom_daemon.store.sql import places

_PAGE_EVENTS = 2000


class _Link(NamedTuple):
    """An event's place in the chain."""

    seq: int
    hash: str


_CHAIN_START = _Link(0, "")


def _events(db: Database, statement: str, *values: object) -> list[AuditEvent]:
    return [AuditEvent(*row) for row in db.run(statement, *values)]


def _last_link(db: Database) -> _Link:
    rows = db.run("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1")
    return _Link(*rows[0]) if rows else _CHAIN_START


def record(db: Database, project: str, kind: str, actor: Actor, subject: str = "", /, **payload: Any) -> None:
    """Append an event, inside the caller's transaction if there is one."""
    with db.transaction():
        event = next_event(_last_link(db), project, kind, actor, subject, payload)
        db.run("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *astuple(event))
    if open_journal := journal.current():
        open_journal.events.append(event)


def next_event(
    previous: tuple[int, str], project: str, kind: str, actor: Actor, subject: str, payload: dict[str, Any]
) -> AuditEvent:
    """Make the event that follows the one with this number and hash. Its payload is redacted."""
    previous_seq, previous_hash = previous
    text = msgspec.json.encode(redact_all(payload)).decode()
    fields = (previous_seq + 1, clock.now(), project, kind, str(actor), actor.session, subject, chain.digest(text))
    return AuditEvent(*fields, chain.link(previous_hash, fields), text)


def last_seq(db: Database) -> int:
    return _last_link(db).seq


def following(db: Database, project: str, kinds: Collection[str], seq: int, limit: int) -> list[AuditEvent]:
    """Return a project's first events of these kinds after number `seq`, oldest first."""
    statement = (
        f"SELECT * FROM audit WHERE seq > ? AND +project = ? AND +kind IN ({places(kinds)}) ORDER BY seq LIMIT ?"
    )
    return _events(db, statement, seq, project, *kinds, limit)


def about(db: Database, project: str, subject: str) -> list[AuditEvent]:
    """Return the events about one record or job, oldest first."""
    return _events(db, "SELECT * FROM audit WHERE project = ? AND subject = ? ORDER BY +seq", project, subject)


def page(db: Database, after: int) -> list[AuditEvent]:
    """Return the next page of every project's events after number `after`, oldest first."""
    return _events(db, "SELECT * FROM audit WHERE seq > ? ORDER BY seq LIMIT ?", after, _PAGE_EVENTS)


def of_session(db: Database, session: str) -> list[AuditEvent]:
    """Return a session's events, oldest first."""
    return _events(db, "SELECT * FROM audit WHERE session = ? ORDER BY seq", session)


def sessions_with(db: Database, project: str, kinds: Collection[str]) -> set[str]:
    """Return the sessions that have an event of one of these kinds."""
    statement = "SELECT DISTINCT session FROM audit WHERE project = ? AND kind = ?"
    return {session for kind in kinds for (session,) in db.run(statement, project, kind)}


def latest(db: Database, project: str, kinds: Collection[str], limit: int, after: int = 0) -> list[AuditEvent]:
    """Return the last events of these kinds that have not been purged, oldest first."""
    statement = (
        "SELECT * FROM audit WHERE project = ? AND kind = ? AND seq > ? AND payload NOTNULL ORDER BY seq DESC LIMIT ?"
    )
    events = []
    for kind in kinds:
        events += _events(db, statement, project, kind, after, limit)
    events.sort(key=lambda event: event.seq)
    return events[-limit:]


def _anchor_path(db: Database) -> Path:
    return Path(f"{db.path}-head")


def _stored_anchor(db: Database) -> _Link:
    try:
        seq, event_hash = msgspec.json.decode(_anchor_path(db).read_bytes(), type=tuple[int, str])
    except (FileNotFoundError, msgspec.DecodeError):
        return _CHAIN_START
    return _Link(seq, event_hash)


def _is_in_chain(db: Database, link: _Link) -> bool:
    if link.seq == _CHAIN_START.seq:
        return True
    return bool(db.run("SELECT 1 FROM audit WHERE seq = ? AND hash = ?", link.seq, link.hash))


def anchor(db: Database) -> None:
    """Note the chain's end outside the database. An anchor that is no longer in the chain stays, as the evidence."""
    stored = _stored_anchor(db)
    last = _last_link(db)
    if last.seq > stored.seq and _is_in_chain(db, stored):
        write_atomically(_anchor_path(db), msgspec.json.encode(last), mode=0o600)


def verify(db: Database) -> AuditVerdict:
    """Check every event's hash, and that the chain still reaches its anchor."""
    stored = _stored_anchor(db)
    return chain.verify(db.each("SELECT * FROM audit ORDER BY seq"), stored)


def since(db: Database, project: str, kind: str, moment: str = "") -> Iterator[AuditEvent]:
    """Yield the events of this kind, latest first, back to `moment`."""
    for row in db.each("SELECT * FROM audit WHERE project = ? AND kind = ? ORDER BY seq DESC", project, kind):
        event = AuditEvent(*row)
        if event.at < moment:
            return
        yield event


def latest_payload(db: Database, project: str, kind: str, subject: str) -> Any:
    """Return the payload of the last event of this kind about `subject`, or None if there is none or it is purged."""
    statement = "SELECT payload FROM audit WHERE project = ? AND subject = ? AND kind = ? ORDER BY seq DESC LIMIT 1"
    rows = db.run(statement, project, subject, kind)
    payload = rows[0][0] if rows else None
    return msgspec.json.decode(payload) if payload else None
