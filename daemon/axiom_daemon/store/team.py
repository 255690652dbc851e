"""This machine's replica of what a team server holds of a project."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from msgspec.structs import astuple

from axiom_client.protocol.audit import AuditEvent
from axiom_daemon.store.audit_search import COLUMNS
from axiom_daemon.store.database import Database

PartName = Literal["locks", "sessions", "decisions"]
_PAGE_EVENTS = 2000


class SharedJob(NamedTuple):
    """What the server last said of a job."""

    seq: int
    """The event after which it was so."""
    updated: str
    """The job has been changed here since, if its own `updated` differs."""


def progress(db: Database, project: str) -> bytes | None:
    rows = db.run("SELECT progress FROM team_progress WHERE project = ?", project)
    return rows[0][0] if rows else None


def save_progress(db: Database, project: str, encoded: bytes) -> None:
    db.run("INSERT OR REPLACE INTO team_progress VALUES (?, ?)", project, encoded)


def start_again(db: Database, project: str, archive: str) -> None:
    """Forget all that the server has said, but keep its trail under the name `archive`."""
    with db.transaction():
        db.run("UPDATE team_trail SET replica = ? WHERE replica = ?", archive, project)
        db.run("DELETE FROM team_jobs WHERE project = ?", project)
        forget_parts(db, project)


def add_events(db: Database, project: str, events: Iterable[AuditEvent]) -> None:
    rows = [(project, *astuple(event)) for event in events]
    db.run_many("INSERT INTO team_trail VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def page(db: Database, project: str, after: int) -> list[AuditEvent]:
    """Return the next page of the team's events after number `after`, oldest first."""
    statement = f"SELECT {COLUMNS} FROM team_trail WHERE replica = ? AND seq > ? ORDER BY seq LIMIT ?"
    return [AuditEvent(*row) for row in db.run(statement, project, after, _PAGE_EVENTS)]


def event_rows(db: Database, project: str) -> Iterator[Any]:
    """Yield each of the team's events as `chain.verify` takes it."""
    return db.each(f"SELECT {COLUMNS} FROM team_trail WHERE replica = ? ORDER BY seq", project)


def has_proposal(db: Database, project: str, proposal_id: str) -> bool:
    """Say whether an agent made a proposal on the server."""
    statement = "SELECT 1 FROM team_trail WHERE replica = ? AND subject = ? AND kind = 'proposal.made'"
    return bool(db.run(statement, project, proposal_id))


def parts(db: Database, project: str) -> list[bytes]:
    return [part for (part,) in db.run("SELECT part FROM team_parts WHERE project = ?", project)]


def put_part(db: Database, project: str, machine: str, name: str, encoded: bytes) -> None:
    db.run("INSERT OR REPLACE INTO team_parts VALUES (?, ?, ?, ?)", project, machine, name, encoded)


def forget_parts(db: Database, project: str) -> None:
    db.run("DELETE FROM team_parts WHERE project = ?", project)


def shared_job(db: Database, project: str, job_id: str) -> SharedJob | None:
    rows = db.run("SELECT seq, updated FROM team_jobs WHERE project = ? AND id = ?", project, job_id)
    return SharedJob(*rows[0]) if rows else None


def note_shared_job(db: Database, project: str, job_id: str, shared: SharedJob) -> None:
    db.run("INSERT OR REPLACE INTO team_jobs VALUES (?, ?, ?, ?)", project, job_id, *shared)


def changed_job_ids(db: Database, project: str) -> list[str]:
    """List the jobs that were posted or changed here and that the server has not taken in, oldest first."""
    statement = (
        "SELECT jobs.id FROM jobs LEFT JOIN team_jobs AS shared USING (project, id)"
        " WHERE project = ? AND shared.updated IS NOT jobs.updated ORDER BY number"
    )
    return [job_id for (job_id,) in db.run(statement, project)]
