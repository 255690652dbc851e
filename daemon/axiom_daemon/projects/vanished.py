"""Decisions whose only file disappeared before it was ever committed, as after `git clean` or `git stash -u`."""

from axiom_client.text import counted, one_line
from axiom_daemon.projects import git
from axiom_daemon.projects.revisions import Held, Record
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.store.database import Database

_MAX_NAMED = 5


def note(db: Database, project: str, views: list[View], lost: list[Record]) -> None:
    missing = [
        record
        for record in lost
        if isinstance(record, Held)
        and record.decision.status == "active"
        and not any(record.id in view.held for view in views)
    ]
    if missing:
        in_git = git.ever_committed_names(views[0].root, layout.FOLDER)
        rows = [(project, held.id, held.decision.title) for held in missing if held.name not in in_git]
        db.run_many("INSERT OR REPLACE INTO vanished VALUES (?, ?, ?, 0)", rows)


def report(db: Database, project: str, view: View, *, forget: bool) -> str:
    """A sentence on those that are still missing, or nothing. After `forget` they are not reported again."""
    rows = db.run("SELECT id, title FROM vanished WHERE project = ? AND NOT reported", project)
    if rows and forget:
        db.run("UPDATE vanished SET reported = 1 WHERE project = ?", project)
    names = [f"{decision_id} “{one_line(title, 60)}”" for decision_id, title in rows if not view.get(decision_id)]
    if not names:
        return ""
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return (
        f"{counted(len(names), 'uncommitted decision')} vanished from {layout.FOLDER}/: {', '.join(names[:_MAX_NAMED])}{more}. "
        "`axiomctl restore ID` brings one back, and `axiomctl restore --vanished` all."
    )


def ids(db: Database, project: str) -> list[str]:
    return [decision_id for (decision_id,) in db.run("SELECT id FROM vanished WHERE project = ?", project)]
