"""The rows that name a checkout's folder, which must follow it when it moves."""

from axiom_daemon.store.database import Database

# Enough that some have not been edited since.
_STAMPS_COMPARED = 50


def projects_with_root(db: Database, root: str) -> list[str]:
    """Return the ids of the projects that have had records or sessions in a checkout."""
    with_files = db.run("SELECT DISTINCT project FROM files WHERE root = ?", root)
    statement = "SELECT DISTINCT project FROM handoffs JOIN sessions ON sessions.id = session WHERE root = ?"
    return [project for (project,) in with_files or db.run(statement, root)]


def some_stamps(db: Database, root: str) -> dict[str, int]:
    """Return the stamps that some of a checkout's record files had when they were last read, by name."""
    return dict(db.run("SELECT name, stamp FROM files WHERE root = ? LIMIT ?", root, _STAMPS_COMPARED))


def move_root(db: Database, project: str, old: str, new: str) -> None:
    """Give a project's rows that name the checkout `old` the name `new`. Doing it twice changes nothing."""
    with db.transaction():
        for table in ("files", "checks"):
            db.run(f"UPDATE OR IGNORE {table} SET root = ? WHERE project = ? AND root = ?", new, project, old)
            db.run(f"DELETE FROM {table} WHERE project = ? AND root = ?", project, old)
        of_project = "id IN (SELECT session FROM handoffs WHERE project = ?)"
        db.run(f"UPDATE sessions SET root = ? WHERE root = ? AND {of_project}", new, old, project)
        for table, column in (("handoffs", "handoff"), ("captures", "cursor")):
            text = f"CAST({column} AS TEXT)"
            db.run(
                f"UPDATE {table} SET {column} = CAST(json_set({text}, '$.root', ?) AS BLOB)"
                f" WHERE project = ? AND json_extract({text}, '$.root') = ?",
                new,
                project,
                old,
            )
