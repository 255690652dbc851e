"""The decisions whose paths have at some time selected a file."""

from collections.abc import Collection

from axiom_daemon.store.database import Database


def add(db: Database, project: str, decision_ids: Collection[str]) -> None:
    if decision_ids:
        rows = [(project, decision_id) for decision_id in decision_ids]
        db.run_many("INSERT OR IGNORE INTO had_files VALUES (?, ?)", rows)


def ids(db: Database, project: str) -> set[str]:
    return {decision_id for (decision_id,) in db.run("SELECT id FROM had_files WHERE project = ?", project)}
