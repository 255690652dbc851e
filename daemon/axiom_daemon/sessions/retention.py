"""Erasing what sessions leave behind: prompts, commands, handoffs and the like. Records in `.axiom/` are not touched."""

from datetime import UTC, datetime, timedelta

from axiom_client import chain
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.store import audit, recovery
from axiom_daemon.store.database import Database


def purge(db: Database, actor: Actor, *, days: int = 0, project: str | None = None) -> int:
    """Erase all that is older than `days`, of one project or all. Returns how many sessions that was."""
    cutoff = clock.stamp(datetime.now(UTC) - timedelta(days=days))
    ours = "project = coalesce(?, project)"
    with db.transaction():
        gone = db.run(f"DELETE FROM handoffs WHERE updated <= ? AND {ours} RETURNING session", cutoff, project)
        for table, column in (("sessions", "id"), ("told", "session")):
            db.run_many(f"DELETE FROM {table} WHERE {column} = ?", gone)
        # The events stay, and so does the chain, which covers only a digest of each payload.
        erased = db.run(
            f"UPDATE audit SET payload = NULL WHERE session > '' AND payload NOTNULL AND at <= ? AND {ours} RETURNING 1",
            cutoff,
            project,
        )
        erased += db.run(
            "UPDATE proposals SET proposal = NULL, state = 'purged' "
            f"WHERE is_private AND proposal NOTNULL AND made <= ? AND {ours} RETURNING 1",
            cutoff,
            project,
        )
        db.run(f"DELETE FROM queue WHERE payload != '' AND made <= ? AND {ours}", cutoff, project)
        db.run("DELETE FROM verdicts WHERE made <= ?", cutoff)
        if gone or erased:
            audit.record(db, project or "", chain.PURGE, actor, sessions=len(gone), before=cutoff)
    # They hold the same data. One that was set aside is the only copy of other projects' too.
    for copy in recovery.backups(db.path) + ([] if project else recovery.set_aside(db.path)):
        if clock.stamp(datetime.fromtimestamp(copy.stat().st_ctime, UTC)) <= cutoff:
            copy.unlink()
    db.run("PRAGMA wal_checkpoint(TRUNCATE)")  # The log still holds the old pages.
    return len(gone)
