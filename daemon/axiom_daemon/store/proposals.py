"""The proposals' rows. A row stays after its review, so that nothing is proposed twice."""

from typing import Literal

from axiom_daemon import clock
from axiom_daemon.store.database import Database

State = Literal["waiting", "approved", "rejected"]


def insert(db: Database, project: str, proposal_id: str, proposal: bytes, *, is_private: bool) -> bool:
    """Add a waiting proposal, given as JSON. Return False, and change nothing, if its id is already there."""
    statement = "INSERT OR IGNORE INTO proposals VALUES (?, ?, ?, 'waiting', ?, ?) RETURNING id"
    return bool(db.run(statement, project, proposal_id, proposal, is_private, clock.now()))


def update_if_waiting(db: Database, project: str, proposal_id: str, proposal: bytes) -> None:
    statement = "UPDATE proposals SET proposal = ? WHERE project = ? AND id = ? AND state = 'waiting'"
    db.run(statement, proposal, project, proposal_id)


def delete(db: Database, project: str, proposal_id: str) -> None:
    db.run("DELETE FROM proposals WHERE project = ? AND id = ?", project, proposal_id)


def delete_if_waiting(db: Database, project: str, proposal_id: str) -> None:
    db.run("DELETE FROM proposals WHERE project = ? AND id = ? AND state = 'waiting'", project, proposal_id)


def set_state(db: Database, project: str, proposal_id: str, state: State) -> None:
    db.run("UPDATE proposals SET state = ? WHERE project = ? AND id = ?", state, project, proposal_id)


def set_state_if_waiting(db: Database, project: str, proposal_id: str, state: State) -> None:
    db.run(
        "UPDATE proposals SET state = ? WHERE project = ? AND id = ? AND state = 'waiting'", state, project, proposal_id
    )


def states(db: Database, project: str) -> dict[str, str]:
    """Return each proposal's state, by id."""
    return dict(db.run("SELECT id, state FROM proposals WHERE project = ?", project))


def waiting(db: Database, project: str) -> list[bytes]:
    """Return the JSON of each proposal that waits for review, oldest first."""
    rows = db.run("SELECT proposal FROM proposals WHERE project = ? AND state = 'waiting' ORDER BY rowid", project)
    return [proposal for (proposal,) in rows]


def get(db: Database, project: str, proposal_id: str) -> bytes | None:
    """Return a proposal's JSON, whatever became of it, unless that has been purged."""
    rows = db.run("SELECT proposal FROM proposals WHERE project = ? AND id = ?", project, proposal_id)
    return rows[0][0] if rows else None
