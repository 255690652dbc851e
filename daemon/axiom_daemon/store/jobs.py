"""The job board's rows, and which job depends on which. SQLite and PostgreSQL both run these statements."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from axiom_daemon import clock
from axiom_daemon.store.sql import Sql, places

# An open job is shown as ready or as blocked, by the state of its dependencies.
State = Literal["open", "claimed", "done", "cancelled"]

_DEPENDENCIES = "FROM job_needs JOIN jobs AS needed ON needed.number = needs WHERE job = jobs.number"
_UNMET_DEPENDENCIES = f"{_DEPENDENCIES} AND needed.state != 'done'"
_IS_READY = f"state = 'open' AND NOT EXISTS (SELECT 1 {_UNMET_DEPENDENCIES})"
_IS_UNFINISHED = "state IN ('open', 'claimed')"
_FIELDS = ("id", "title", "description", "priority", "state", "holder", "outcome", "origin", "created", "updated")
_COLUMNS = (
    f"{', '.join(_FIELDS)},"
    f" (SELECT group_concat(needed.id, ',') {_DEPENDENCIES}), (SELECT group_concat(needed.id, ',') {_UNMET_DEPENDENCIES})"
)
_BY_PRIORITY_THEN_AGE = "ORDER BY priority DESC, number"


class JobRow(NamedTuple):
    id: str
    title: str
    description: str
    priority: int
    """A higher number goes out first."""
    state: State
    holder: bytes | None
    """JSON, or None while the job is open."""
    outcome: str
    origin: str
    created: str
    updated: str
    depends_on: list[str]
    waits_for: list[str]
    """The ids of the dependencies that are not done."""


def _select(db: Sql, project: str, condition: str, *values: object) -> list[JobRow]:
    rows = db.run(f"SELECT {_COLUMNS} FROM jobs WHERE project = ? AND {condition}", project, *values)
    return [JobRow._make([*columns, _split_ids(needs), _split_ids(unmet)]) for *columns, needs, unmet in rows]


def _split_ids(joined: str | None) -> list[str]:
    return joined.split(",") if joined else []


def get(db: Sql, project: str, job_id: str) -> JobRow | None:
    rows = _select(db, project, "id = ?", job_id)
    return rows[0] if rows else None


def among(db: Sql, project: str, job_ids: Collection[str]) -> list[JobRow]:
    """Return the jobs that have these ids, oldest first."""
    if not job_ids:
        return []
    return _select(db, project, f"id IN ({places(job_ids)}) ORDER BY number", *job_ids)


def all_ids(db: Sql, project: str) -> list[str]:
    return [job_id for (job_id,) in db.run("SELECT id FROM jobs WHERE project = ?", project)]


def listing(db: Sql, project: str, *, with_finished: bool) -> list[JobRow]:
    """Return the jobs by priority, then oldest first."""
    return _select(db, project, f"(? OR {_IS_UNFINISHED}) {_BY_PRIORITY_THEN_AGE}", with_finished)


def claimed(db: Sql, project: str) -> list[JobRow]:
    """Return the claimed jobs by priority, then oldest first."""
    return _select(db, project, f"state = 'claimed' {_BY_PRIORITY_THEN_AGE}")


def unfinished_from(db: Sql, project: str, origin: str) -> list[JobRow]:
    return _select(db, project, f"origin = ? AND {_IS_UNFINISHED}", origin)


def next_ready(db: Sql, project: str) -> JobRow | None:
    """Return the first job, by priority and then age, that is open and waits for no other."""
    rows = _select(db, project, f"{_IS_READY} {_BY_PRIORITY_THEN_AGE} LIMIT 1")
    return rows[0] if rows else None


def count_ready(db: Sql, project: str) -> int:
    ((count,),) = db.run(f"SELECT count(*) FROM jobs WHERE project = ? AND {_IS_READY}", project)
    return int(count)


def claim_holders(db: Sql, project: str) -> list[tuple[bytes, str]]:
    """Return each holder of a claimed job, with the last time that any of its claimed jobs changed."""
    return db.run(
        "SELECT holder, max(updated) FROM jobs WHERE project = ? AND state = 'claimed' GROUP BY holder", project
    )


def insert_blank(db: Sql, project: str, job_id: str, *, priority: int, origin: str, created: str) -> None:
    """Add an open job, which `amend` then gives its title and description."""
    put(db, project, JobRow(job_id, "", "", priority, "open", None, "", origin, created, "", [], []))


def put(db: Sql, project: str, row: JobRow) -> None:
    """Add a job or replace its fields, and leave its dependencies as they are."""
    replaced = ", ".join(f"{field} = excluded.{field}" for field in _FIELDS)
    db.run(
        f"INSERT INTO jobs (project, {', '.join(_FIELDS)}) VALUES (?, {places(_FIELDS)})"
        f" ON CONFLICT (project, id) DO UPDATE SET {replaced}",
        project,
        *row[: len(_FIELDS)],
    )


def amend(
    db: Sql, project: str, job_id: str, *, title: str | None, description: str | None, priority: int | None
) -> None:
    """Set the fields that are not None."""
    statement = (
        "UPDATE jobs SET title = coalesce(?, title), description = coalesce(?, description),"
        " priority = coalesce(?, priority), updated = ? WHERE project = ? AND id = ?"
    )
    db.run(statement, title, description, priority, clock.now(), project, job_id)


def save_state(db: Sql, project: str, row: JobRow) -> None:
    """Store a job's state, holder, outcome and time of change."""
    statement = "UPDATE jobs SET state = ?, holder = ?, outcome = ?, updated = ? WHERE project = ? AND id = ?"
    db.run(statement, row.state, row.holder, row.outcome, row.updated, project, row.id)


def _number_of(db: Sql, project: str, job_id: str) -> int:
    ((number,),) = db.run("SELECT number FROM jobs WHERE project = ? AND id = ?", project, job_id)
    return int(number)


def clear_dependencies(db: Sql, project: str, job_id: str) -> None:
    db.run("DELETE FROM job_needs WHERE job = ?", _number_of(db, project, job_id))


def add_dependency(db: Sql, project: str, job_id: str, needed_id: str) -> None:
    job = _number_of(db, project, job_id)
    needed = _number_of(db, project, needed_id)
    db.run("INSERT INTO job_needs VALUES (?, ?) ON CONFLICT DO NOTHING", job, needed)


def depends_on_itself(db: Sql, project: str, job_id: str) -> bool:
    """Say whether the job is among its own dependencies, directly or through other jobs."""
    statement = (
        "WITH RECURSIVE reached (number) AS (SELECT needs FROM job_needs WHERE job = ?"
        " UNION SELECT needs FROM job_needs JOIN reached ON job = number) SELECT 1 FROM reached WHERE number = ?"
    )
    number = _number_of(db, project, job_id)
    return bool(db.run(statement, number, number))
