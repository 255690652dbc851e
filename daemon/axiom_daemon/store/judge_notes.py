"""What the judge has to tell each session of its turns. A note is kept once told, so that it is not told again."""

from typing import NamedTuple

from axiom_daemon import clock
from axiom_daemon.store.database import Database


class Note(NamedTuple):
    topic: str
    """The same for two notes that say one thing in different words."""
    text: str


def add(db: Database, project: str, session: str, notes: list[Note]) -> None:
    """Store the notes on whose topics the session has none."""
    rows = ((project, session, note.topic, note.text, clock.now()) for note in notes)
    db.run_many("INSERT OR IGNORE INTO judge_notes (project, session, topic, text, made) VALUES (?, ?, ?, ?, ?)", rows)


def untold(db: Database, session: str) -> list[Note]:
    rows = db.run("SELECT topic, text FROM judge_notes WHERE session = ? AND NOT is_told ORDER BY number", session)
    return [Note(*row) for row in rows]


def mark_told(db: Database, session: str, notes: list[Note]) -> None:
    rows = ((session, note.topic) for note in notes)
    db.run_many("UPDATE judge_notes SET is_told = 1 WHERE session = ? AND topic = ?", rows)
