"""The table of sessions, which outlasts a daemon."""

from typing import NamedTuple

from axiom_client.protocol.sessions import Handoff
from axiom_daemon import clock
from axiom_daemon.sessions.process import HostProcess
from axiom_daemon.sessions.session import Session
from axiom_daemon.store.database import Database


class Unaudited(NamedTuple):
    id: str
    is_over: bool
    transcript: str
    position: int
    statements: list[str]
    """What its prompts said that reads as a correction or a decision, in case the transcript is gone."""


def note_start(db: Database, session: Session) -> int:
    """Returns how far it has read the news. One that is new, or had ended, is owed none from before now."""
    ((news_read,),) = db.run(
        "INSERT INTO sessions (id, host, host_pid, host_started, root, started, transcript, news_read)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(seq), 0) FROM audit))"
        " ON CONFLICT DO UPDATE SET host_pid = excluded.host_pid, host_started = excluded.host_started, root = excluded.root,"
        " news_read = iif(ended ISNULL AND host_pid = excluded.host_pid, news_read, excluded.news_read),"
        " ended = NULL, is_audited = 0 RETURNING news_read",
        *(session.id, session.host, session.process.pid, session.process.started),
        *(session.location.root, clock.now(), session.transcript),
    )
    return int(news_read)


def note_news_read(db: Database, session: Session) -> None:
    db.run("UPDATE sessions SET news_read = ? WHERE id = ?", max(session.news_read.values()), session.id)


def state_of(db: Database, handoff: Handoff) -> str:
    """Some hosts say nothing when they exit, so one that is gone was cut off only if its turn was unfinished."""
    rows = db.run("SELECT host_pid, host_started FROM sessions WHERE id = ?", handoff.session)
    if not handoff.ended and rows and rows[0][0] and not HostProcess(*rows[0]).has_ended():
        return "running"
    return "cut off" if handoff.is_mid_turn and not handoff.ended else "ended"


def note_statements(db: Database, session_id: str, sentences: list[str]) -> None:
    if sentences:
        db.run(
            "UPDATE sessions SET statements = statements || ? WHERE id = ?",
            "".join(f"{each}\n" for each in sentences),
            session_id,
        )


def unaudited(db: Database, root: str) -> list[Unaudited]:
    rows = db.run(
        "SELECT id, ended, host_pid, host_started, transcript, position, statements FROM sessions"
        " WHERE root = ? AND NOT is_audited",
        root,
    )
    return [
        Unaudited(
            session, bool(ended) or HostProcess(pid, started).has_ended(), transcript, position, said.splitlines()
        )
        for session, ended, pid, started, transcript, position, said in rows
    ]


def note_audited(db: Database, session_id: str, position: int, *, is_over: bool) -> None:
    db.run(
        "UPDATE sessions SET position = ?, statements = '', is_audited = ? WHERE id = ?", position, is_over, session_id
    )


def note_end(db: Database, session_id: str) -> None:
    db.run("UPDATE sessions SET ended = ? WHERE id = ?", clock.now(), session_id)
    db.run("DELETE FROM told WHERE session = ?", session_id)
