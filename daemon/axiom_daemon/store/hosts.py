"""When each host's hook last fired."""

from axiom_daemon.store.database import Database


def last_fired(db: Database) -> dict[str, str]:
    return dict(db.run("SELECT name, last_fired FROM hosts"))


def save(db: Database, times: dict[str, str]) -> None:
    db.run_many("INSERT OR REPLACE INTO hosts VALUES (?, ?)", times.items())
