"""Records whose only file disappeared before it was ever committed, as after `git clean` or `git stash -u`."""

from axiom_client.text import counted, one_line
from axiom_daemon.git import run as git
from axiom_daemon.projects.record import Record, Searchable
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.store.database import Database

_MAX_NAMED = 5


def note(db: Database, project: str, views: list[View], lost: list[Record]) -> None:
    if missing := [record for record in lost if not any(_has(view, record.id) for view in views)]:
        in_git = git.ever_committed_names(views[0].root, layout.FOLDER)
        rows = [(project, record.id, _label(record)) for record in missing if record.name not in in_git]
        db.run_many("INSERT OR REPLACE INTO vanished VALUES (?, ?, ?, 0)", rows)


def _label(record: Record) -> str:
    return (
        f"“{one_line(record.searched[0], 60)}”"
        if isinstance(record, Searchable)
        else f"({record.name.partition('/')[0]})"
    )


def _has(view: View, record_id: str) -> bool:
    return view.get(record_id) is not None or any(
        record_id in each for each in (view.ruling_ids, view.memories, view.soul)
    )


def report(db: Database, project: str, view: View, *, forget: bool) -> str:
    """A sentence on those that are still missing, or nothing. After `forget` they are not reported again."""
    rows = db.run("SELECT id, title FROM vanished WHERE project = ? AND NOT reported", project)
    if rows and forget:
        db.run("UPDATE vanished SET reported = 1 WHERE project = ?", project)
    if not (names := [f"{record_id} {title}" for record_id, title in rows if not _has(view, record_id)]):
        return ""
    listed = ", ".join(names[:_MAX_NAMED]) + f" and {len(names) - _MAX_NAMED} more" * (len(names) > _MAX_NAMED)
    return (
        f"{counted(len(names), 'uncommitted record')} vanished from {layout.FOLDER}/: {listed}. "
        "`axiomctl restore --vanished` brings them all back, and `axiomctl restore ID` one decision."
    )


def ids(db: Database, project: str, view: View) -> list[str]:
    return [each for (each,) in db.run("SELECT id FROM vanished WHERE project = ?", project) if not _has(view, each)]
