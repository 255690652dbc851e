"""The projects' rows. A project's writers queue for its row, so its events are numbered in the order that they commit."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from axiom_daemon.store.postgres.database import Connection

# A server that freezes while it holds a project's row loses its connection, and the others go on.
_LIMITS = "SET LOCAL idle_in_transaction_session_timeout = '5s'; SET LOCAL lock_timeout = '7s'"
# Without statistics the planner overrates a batch of lookups, and would take a hundred times as long to compile it.
_NO_JIT = "SET LOCAL jit = off"


class Head(NamedTuple):
    """Where a project's trail and its parts have got to."""

    seq: int
    hash: str
    version: int


def lock(db: Connection, project: str) -> Head | None:
    """Take a project's row until the transaction ends, and return its head. Returns None if there is no such project."""
    db.run(f"{_LIMITS}; {_NO_JIT}")
    rows = db.run("SELECT seq, hash, version FROM projects WHERE name = ? FOR UPDATE", project)
    return Head(*rows[0]) if rows else None


def save_head(db: Connection, project: str, head: Head) -> None:
    db.run("UPDATE projects SET seq = ?, hash = ?, version = ? WHERE name = ?", *head, project)


def heads(db: Connection, projects: Collection[str]) -> dict[str, Head]:
    """Return, by name, the heads of those of the projects that exist."""
    rows = db.run("SELECT name, seq, hash, version FROM projects WHERE name = ANY(?)", list(projects))
    return {name: Head(*head) for name, *head in rows}


def names(db: Connection) -> list[str]:
    return [name for (name,) in db.run("SELECT name FROM projects ORDER BY name")]


def lock_names(db: Connection) -> None:
    """Let no other transaction add a project until this one ends."""
    db.run(_LIMITS)
    db.run("LOCK TABLE project_marks IN EXCLUSIVE MODE")


def with_mark(db: Connection, marks: Iterable[str]) -> str | None:
    """Return the project that has the first of these marks that any has."""
    for mark in marks:
        if rows := db.run("SELECT project FROM project_marks WHERE mark = ?", mark):
            return str(rows[0][0])
    return None


def add(db: Connection, project: str, marks: Iterable[str]) -> None:
    """Add a project, with those of the marks that no other has."""
    db.run("INSERT INTO projects (name) VALUES (?)", project)
    for mark in marks:
        db.run("INSERT INTO project_marks VALUES (?, ?) ON CONFLICT DO NOTHING", mark, project)


def check_health(db: Connection) -> None:
    db.run("SELECT 1 FROM projects LIMIT 1")
