"""The locks and leases on paths, stored so that they outlast the daemon."""

from collections.abc import Mapping

from axiom_daemon.store.database import Database


def load_all(db: Database) -> list[bytes]:
    """Return each lock's JSON."""
    return [lock for (lock,) in db.run("SELECT lock FROM locks")]


def replace_all(db: Database, locks: Mapping[str, bytes]) -> None:
    """Store these locks, given as JSON by id, and forget all others."""
    with db.transaction():
        db.run("DELETE FROM locks")
        db.run_many("INSERT INTO locks VALUES (?, ?)", locks.items())
