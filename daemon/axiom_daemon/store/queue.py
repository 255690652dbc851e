"""Slow work that must outlive a restart. An item leaves only when it is done."""

import math
import time
from collections.abc import Iterable
from typing import Literal, NamedTuple

from axiom_daemon import clock
from axiom_daemon.store.database import Database

Kind = Literal["index", "judge"]
_FIRST_RETRY_SECONDS = 2
_LONGEST_RETRY_SECONDS = 3600
_NEVER = math.inf


class Item(NamedTuple):
    project: str
    key: str
    payload: str
    failed_tries: int
    made: str


def put(db: Database, kind: Kind, project: str, keys: Iterable[str]) -> None:
    """Queue an item for each key that is not queued already."""
    rows = ((kind, project, key) for key in keys)
    db.run_many("INSERT OR IGNORE INTO queue (kind, project, key) VALUES (?, ?, ?)", rows)


def put_with_payload(db: Database, kind: Kind, project: str, key: str, payload: str) -> None:
    """Queue an item that carries its own text, unless its key is queued already."""
    statement = "INSERT OR IGNORE INTO queue (kind, project, key, payload, made) VALUES (?, ?, ?, ?, ?)"
    db.run(statement, kind, project, key, payload, clock.now())


def find(db: Database, kind: Kind, project: str, key: str) -> Item | None:
    statement = "SELECT project, key, payload, attempts, made FROM queue WHERE kind = ? AND project = ? AND key = ?"
    rows = db.run(statement, kind, project, key)
    return Item(*rows[0]) if rows else None


def next_due(db: Database, kind: Kind) -> Item | None:
    """Return the oldest item that is due."""
    project, keys = due(db, kind, 1)
    return find(db, kind, project, keys[0]) if keys else None


def due(db: Database, kind: Kind, limit: int) -> tuple[str, list[str]]:
    """Return the project of the oldest item that is due, and up to `limit` of that project's due keys."""
    now = time.time()
    oldest = db.run("SELECT project FROM queue WHERE +kind = ? AND not_before <= ? ORDER BY number LIMIT 1", kind, now)
    if not oldest:
        return "", []
    ((project,),) = oldest
    statement = "SELECT key FROM queue WHERE +kind = ? AND project = ? AND not_before <= ? ORDER BY number LIMIT ?"
    rows = db.run(statement, kind, project, now, limit)
    return project, [key for (key,) in rows]


def finish(db: Database, kind: Kind, project: str, keys: Iterable[str]) -> None:
    """Remove the items that are done."""
    rows = ((kind, project, key) for key in keys)
    db.run_many("DELETE FROM queue WHERE kind = ? AND project = ? AND key = ?", rows)


def postpone(db: Database, kind: Kind, project: str, keys: Iterable[str], error: str, seconds: float = 0) -> None:
    """Try again later: twice as late after each failure, and no sooner than `seconds`."""
    backoff = f"min({_FIRST_RETRY_SECONDS} << min(attempts, 20), {_LONGEST_RETRY_SECONDS})"
    statement = (
        f"UPDATE queue SET attempts = attempts + 1, error = ?, not_before = ? + max(?, {backoff})"
        " WHERE kind = ? AND project = ? AND key = ?"
    )
    rows = ((error, time.time(), seconds, kind, project, key) for key in keys)
    db.run_many(statement, rows)


def give_up(db: Database, kind: Kind, project: str, key: str, error: str) -> None:
    """Keep an item, with its error, but do not try it again until `retry_now`."""
    postpone(db, kind, project, [key], error, _NEVER)


def postpone_all(db: Database, kind: Kind, error: str, seconds: float) -> None:
    """Make every item wait, for a cause that is no item's own, such as a rate limit."""
    until = time.time() + seconds
    statement = "UPDATE queue SET error = ?, not_before = max(not_before, ?) WHERE kind = ? AND not_before < ?"
    db.run(statement, error, until, kind, _NEVER)


def retry_now(db: Database) -> None:
    """Make every item that waits after an error, or was given up, due at once."""
    db.run("UPDATE queue SET not_before = 0, error = '' WHERE error != ''")


def clear(db: Database, kind: Kind) -> None:
    db.run("DELETE FROM queue WHERE kind = ?", kind)


def length(db: Database, kind: Kind) -> int:
    """Count the items that have not been given up."""
    ((count,),) = db.run("SELECT count(*) FROM queue WHERE kind = ? AND not_before < ?", kind, _NEVER)
    return int(count)


def has_untried(db: Database, kind: Kind) -> bool:
    """Say whether any item is queued other than after an error."""
    return bool(db.run("SELECT 1 FROM queue WHERE kind = ? AND error = '' LIMIT 1", kind))


def failures(db: Database, kind: Kind) -> dict[str, int]:
    """Count the items that wait after each error."""
    return dict(db.run("SELECT error, count(*) FROM queue WHERE kind = ? AND error != '' GROUP BY error", kind))


def seconds_until_due(db: Database, kind: Kind) -> float | None:
    """Return the time until the next item is due, or None if no item ever will be."""
    ((soonest,),) = db.run("SELECT min(not_before) FROM queue WHERE kind = ? AND not_before < ?", kind, _NEVER)
    if soonest is None:
        return None
    return max(0.0, float(soonest) - time.time())
