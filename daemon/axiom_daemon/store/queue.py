"""Slow work that must outlive a restart. An item leaves only when it is done."""

import time
from collections.abc import Iterable
from typing import Literal

from axiom_daemon import clock
from axiom_daemon.store.database import Database

Kind = Literal["index", "judge"]
_FIRST_RETRY_SECONDS = 2
_LONGEST_RETRY_SECONDS = 3600


def put(db: Database, kind: Kind, project: str, keys: Iterable[str]) -> None:
    db.run_many("INSERT OR IGNORE INTO queue (kind, project, key) VALUES (?, ?, ?)", ((kind, project, k) for k in keys))


def put_with_payload(db: Database, kind: Kind, project: str, key: str, payload: str) -> None:
    db.run(
        "INSERT OR IGNORE INTO queue (kind, project, key, payload, made) VALUES (?, ?, ?, ?, ?)",
        kind,
        project,
        key,
        payload,
        clock.now(),
    )


def payload_of(db: Database, kind: Kind, project: str, key: str) -> str:
    rows = db.run("SELECT payload FROM queue WHERE kind = ? AND project = ? AND key = ?", kind, project, key)
    return str(rows[0][0]) if rows else ""


def due(db: Database, kind: Kind, limit: int) -> tuple[str, list[str]]:
    """The project of the oldest item that is due, and up to `limit` of its due keys."""
    now = time.time()
    first = db.run("SELECT project FROM queue WHERE +kind = ? AND not_before <= ? ORDER BY number LIMIT 1", kind, now)
    if not first:
        return "", []
    rows = db.run(
        "SELECT key FROM queue WHERE +kind = ? AND project = ? AND not_before <= ? ORDER BY number LIMIT ?",
        *(kind, first[0][0], now, limit),
    )
    return first[0][0], [key for (key,) in rows]


def finish(db: Database, kind: Kind, project: str, keys: Iterable[str]) -> None:
    db.run_many("DELETE FROM queue WHERE kind = ? AND project = ? AND key = ?", ((kind, project, key) for key in keys))


def postpone(db: Database, kind: Kind, project: str, keys: Iterable[str], error: str, seconds: float = 0) -> None:
    """Try again later: twice as late after each failure, and no sooner than `seconds`."""
    db.run_many(
        "UPDATE queue SET attempts = attempts + 1, error = ?,"
        f" not_before = ? + max(?, min({_FIRST_RETRY_SECONDS} << min(attempts, 20), {_LONGEST_RETRY_SECONDS}))"
        " WHERE kind = ? AND project = ? AND key = ?",
        ((error, time.time(), seconds, kind, project, key) for key in keys),
    )


def hold_all(db: Database, kind: Kind, error: str, seconds: float) -> None:
    """Make every item wait, for a cause that is no item's own, such as a rate limit."""
    db.run(
        "UPDATE queue SET error = ?, not_before = max(not_before, ?) WHERE kind = ?", error, time.time() + seconds, kind
    )


def retry_now(db: Database) -> None:
    db.run("UPDATE queue SET not_before = 0, error = '' WHERE error != ''")


def clear(db: Database, kind: Kind) -> None:
    db.run("DELETE FROM queue WHERE kind = ?", kind)


def length(db: Database, kind: Kind | None = None) -> int:
    return int(db.run("SELECT count(*) FROM queue WHERE kind = coalesce(?, kind)", kind)[0][0])


def failures(db: Database, kind: Kind) -> dict[str, int]:
    """How many items wait after each error."""
    return dict(db.run("SELECT error, count(*) FROM queue WHERE kind = ? AND error != '' GROUP BY error", kind))


def seconds_until_due(db: Database, kind: Kind) -> float | None:
    ((soonest,),) = db.run("SELECT min(not_before) FROM queue WHERE kind = ?", kind)
    return None if soonest is None else max(0.0, float(soonest) - time.time())
