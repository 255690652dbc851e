"""Each project's audit trail."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from msgspec.structs import astuple

from axiom_client import chain
from axiom_client.protocol.audit import AuditEvent, AuditVerdict
from axiom_daemon.store.audit_search import COLUMNS
from axiom_daemon.store.postgres import projects
from axiom_daemon.store.postgres.database import Connection

_PAGE_EVENTS = 5000
_ARRAYS = ", ".join(["?::bigint[]"] + ["?::text[]"] * 10)


def append(db: Connection, events: Sequence[tuple[AuditEvent, str | None]]) -> None:
    """Add events, each with the key of the request that made it if it is that request's first."""
    rows = [(*astuple(event), request) for event, request in events]
    columns = [list(column) for column in zip(*rows, strict=True)]
    db.run(f"INSERT INTO audit ({COLUMNS}, request) SELECT * FROM unnest({_ARRAYS})", *columns)


def subjects_of_requests(db: Connection, project: str, requests: Collection[str]) -> dict[str, str]:
    """Return, by key, the subject of each of these requests that has been carried out."""
    # Until its statistics know of a project's events, the planner takes them for a few, and would read them all.
    # So each key is looked up by itself, and the `||` rules out the indexes that start with the project.
    statement = (
        "SELECT wanted, (SELECT subject FROM audit WHERE request = wanted AND project || '' = ?)"
        " FROM unnest(?::text[]) AS wanted"
    )
    return {key: subject for key, subject in db.run(statement, project, [*requests]) if subject is not None}


def between(db: Connection, project: str, first: int, last: int) -> list[AuditEvent]:
    """Return the events from number `first` to number `last`, both included."""
    statement = f"SELECT {COLUMNS} FROM audit WHERE project = ? AND seq BETWEEN ? AND ? ORDER BY seq"
    return [AuditEvent(*row) for row in db.run(statement, project, first, last)]


def latest(db: Connection, project: str, kinds: Collection[str], limit: int) -> list[AuditEvent]:
    """Return the last events of these kinds, oldest first."""
    statement = f"SELECT {COLUMNS} FROM audit WHERE project = ? AND kind = ANY(?) ORDER BY seq DESC LIMIT ?"
    return [AuditEvent(*row) for row in reversed(db.run(statement, project, [*kinds], limit))]


def count_by_actor(db: Connection, names: Collection[str], since: str) -> list[tuple[str, str, str, int, str]]:
    """Return the project, actor and kind of the events since a time, with how many there are and the last one's time."""
    statement = (
        "SELECT project, actor, kind, count(*), max(at) FROM audit WHERE project = ANY(?) AND at >= ? GROUP BY 1, 2, 3"
    )
    return db.run(statement, [*names], since)


def verify(db: Connection, project: str) -> AuditVerdict:
    """Check a project's chain, up to the head that its row names."""
    head = projects.heads(db, [project]).get(project, projects.Head(0, "", 0))

    def rows() -> Iterator[tuple[Any, ...]]:
        for first in range(1, head.seq + 1, _PAGE_EVENTS):
            yield from map(astuple, between(db, project, first, min(first + _PAGE_EVENTS - 1, head.seq)))

    return chain.verify(rows(), (head.seq, head.hash))
