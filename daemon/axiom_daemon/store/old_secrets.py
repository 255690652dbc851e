"""Taking out of the database the secrets that a version which knew fewer forms has stored."""

from typing import NamedTuple

import msgspec

from axiom_client import chain
from axiom_daemon.actor import DAEMON
from axiom_daemon.secrets import has_secret, redact, redact_all
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database

_TASK = "erase secrets"
_TEXT_COLUMNS = {
    "jobs": ("title", "description", "outcome", "origin"),
    "queue": ("error",),
    "revisions": ("text",),
    "sessions": ("statements",),
    "vanished": ("title",),
}
_JSON_COLUMNS = {
    "captures": ("cursor",),
    "findings": ("finding",),
    "handoffs": ("handoff",),
    "locks": ("lock",),
    "proposals": ("proposal",),
    "queue": ("payload",),
    "revisions": ("record",),
    "verdicts": ("verdict",),
}


class Erased(NamedTuple):
    """What held a secret."""

    events: list[int]
    """The numbers of the audit events."""
    rows: dict[str, set[int]]
    """The ids of the other rows, by table."""


def is_due(db: Database) -> bool:
    """Say whether the database has been migrated, and not yet rid of its secrets."""
    return bool(db.run("SELECT 1 FROM upgrade_tasks WHERE name = ?", _TASK))


def erase(db: Database) -> Erased:
    """Redact each row that holds a secret, erase the payload of each such audit event, and record that as a purge."""
    with db.transaction():
        rows = _redact_tables(db)
        events = _erase_payloads(db)
        for number in rows.get("revisions", ()):
            statement = (
                "DELETE FROM vectors WHERE revision ="
                " (SELECT substr(key, instr(key, ':') + 1) FROM revisions WHERE number = ?)"
            )
            db.run(statement, number)
        if events or rows:
            # No event is older than the empty time, so this accounts for no erasure but those that it lists.
            audit.record(db, "", chain.PURGE, DAEMON, sessions=0, before="", reason="secrets", events=events)
    return Erased(events, rows)


def finish(db: Database) -> None:
    """Write the file afresh, so that no free page or log holds what was erased, and note that the task is done."""
    db.run("VACUUM")
    db.empty_log()
    db.run("DELETE FROM upgrade_tasks WHERE name = ?", _TASK)


def _redact_tables(db: Database) -> dict[str, set[int]]:
    changed: dict[str, set[int]] = {}
    for is_json, columns_by_table in ((False, _TEXT_COLUMNS), (True, _JSON_COLUMNS)):
        for table, columns in columns_by_table.items():
            for column in columns:
                if row_ids := _redact_column(db, table, column, is_json=is_json):
                    changed.setdefault(table, set()).update(row_ids)
    return changed


def _redact_column(db: Database, table: str, column: str, *, is_json: bool) -> list[int]:
    """Redact one column, and return the ids of the rows that changed."""
    updates = []
    for row_id, stored in db.each(f"SELECT rowid, {column} FROM {table} WHERE length({column}) > 0"):
        redacted = _redact_json(stored) if is_json else redact(stored)
        if redacted != stored:
            updates.append((redacted, row_id))
    db.run_many(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", updates)
    return [row_id for _, row_id in updates]


def _redact_json(stored: bytes | str) -> bytes | str:
    fields = _decode(stored)
    redacted = redact_all(fields)
    if redacted is fields:
        return stored
    encoded = msgspec.json.encode(redacted)
    return encoded if isinstance(stored, bytes) else encoded.decode()


def _decode(stored: bytes | str) -> object:
    try:
        return msgspec.json.decode(stored)
    except msgspec.DecodeError:  # A damaged row is for its reader, or `audit verify`, to report.
        return None


def _erase_payloads(db: Database) -> list[int]:
    """Erase whole payloads, since the chain covers their digests. One that was tampered with stays, as the evidence."""
    numbers = []
    for seq, digest, payload in db.each("SELECT seq, digest, payload FROM audit WHERE typeof(payload) = 'text'"):
        if has_secret(_decode(payload)) and chain.digest(payload) == digest:
            numbers.append(seq)
    db.run_many("UPDATE audit SET payload = NULL WHERE seq = ?", ((seq,) for seq in numbers))
    return numbers
