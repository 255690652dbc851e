"""Sessions, and the last briefing that each of their agents was given."""

from typing import NamedTuple

from axiom_daemon import clock
from axiom_daemon.store.database import Database


class SessionRow(NamedTuple):
    id: str
    host: str
    host_pid: int
    host_started: float
    root: str
    transcript: str
    news_read: int
    """The number of the last audit event that it has been told of."""
    ended: str | None = None
    position: int = 0
    """How many bytes of its transcript the auditor has read."""
    statements: str = ""
    """A line for each correction or decision in its prompts, in case the transcript is gone."""


_COLUMNS = ", ".join(SessionRow._fields)


def note_start(db: Database, row: SessionRow) -> None:
    """Store a session that has begun, or begun again."""
    db.run(
        "INSERT INTO sessions (id, host, host_pid, host_started, root, transcript, news_read, started)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET host_pid = excluded.host_pid, host_started = excluded.host_started,"
        " root = excluded.root, news_read = excluded.news_read, ended = NULL, is_audited = 0",
        row.id,
        row.host,
        row.host_pid,
        row.host_started,
        row.root,
        row.transcript,
        row.news_read,
        clock.now(),
    )


def note_end(db: Database, session: str) -> None:
    db.run("UPDATE sessions SET ended = ? WHERE id = ?", clock.now(), session)
    db.run("DELETE FROM told WHERE session = ?", session)


def find(db: Database, session: str) -> SessionRow | None:
    rows = db.run(f"SELECT {_COLUMNS} FROM sessions WHERE id = ?", session)
    return SessionRow(*rows[0]) if rows else None


def unaudited(db: Database, root: str) -> list[SessionRow]:
    rows = db.run(f"SELECT {_COLUMNS} FROM sessions WHERE root = ? AND NOT is_audited", root)
    return [SessionRow(*row) for row in rows]


def note_audited(db: Database, session: str, position: int, *, is_over: bool) -> None:
    db.run("UPDATE sessions SET position = ?, statements = '', is_audited = ? WHERE id = ?", position, is_over, session)


def add_statements(db: Database, session: str, sentences: list[str]) -> None:
    lines = "".join(f"{sentence}\n" for sentence in sentences)
    db.run("UPDATE sessions SET statements = statements || ? WHERE id = ?", lines, session)


def note_news_read(db: Database, session: str, event_number: int) -> None:
    db.run("UPDATE sessions SET news_read = max(news_read, ?) WHERE id = ?", event_number, session)


def save_briefing(db: Database, session: str, subagent: str, briefing: bytes) -> None:
    db.run("INSERT OR REPLACE INTO told VALUES (?, ?, ?)", session, subagent, briefing)


def briefings(db: Database, session: str) -> dict[str, bytes]:
    """Return the encoded last briefing of each of a session's agents, by subagent."""
    return dict(db.run("SELECT subagent, told FROM told WHERE session = ?", session))
