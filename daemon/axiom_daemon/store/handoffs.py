"""Each session's handoff."""

import msgspec

from axiom_client.protocol.sessions import Handoff
from axiom_daemon import clock
from axiom_daemon.store.database import Database

ALL = -1


def save(db: Database, project: str, handoff: Handoff) -> None:
    """Store a handoff that no other thread is using, with the time as its `updated`."""
    handoff.updated = clock.now()
    row = (handoff.session, project, handoff.branch, handoff.updated, handoff.has_work, msgspec.json.encode(handoff))
    db.run("INSERT OR REPLACE INTO handoffs VALUES (?, ?, ?, ?, ?, ?)", *row)


def of_session(db: Database, session: str) -> Handoff | None:
    found = _select(db, "session = ?", session)
    return found[0] if found else None


def recent(db: Database, project: str, limit: int) -> list[Handoff]:
    """Return up to `limit` of a project's handoffs, or `ALL`, the latest first."""
    return _select(db, "project = ? ORDER BY updated DESC LIMIT ?", project, limit)


def last_on_branch(db: Database, project: str, branch: str, except_session: str) -> Handoff | None:
    """Return another session's last handoff. One that only asked a question does not hide one that did some work."""
    is_of_branch = "(branch = ? OR nullif(json_extract(CAST(handoff AS TEXT), '$.completed_on'), '') = ?)"
    condition = f"project = ? AND {is_of_branch} AND session != ? ORDER BY has_work DESC, updated DESC LIMIT 5"
    for handoff in _select(db, condition, project, branch, branch, except_session):
        if handoff.has_work or handoff.task:
            return handoff
    return None


def _select(db: Database, condition: str, *values: object) -> list[Handoff]:
    rows = db.run(f"SELECT handoff FROM handoffs WHERE {condition}", *values)
    return [msgspec.json.decode(handoff, type=Handoff) for (handoff,) in rows]
