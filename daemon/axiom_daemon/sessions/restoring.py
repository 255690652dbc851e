"""What the database holds of a session, for a daemon that meets it for the first time."""

from typing import NamedTuple

import msgspec

from axiom_client.protocol.sessions import Handoff
from axiom_daemon.sessions.inbox import LastBriefing
from axiom_daemon.sessions.process import HostProcess
from axiom_daemon.store import audit, handoffs, judge_notes, sessions
from axiom_daemon.store.database import Database, StoreError, reading


class StoredSession(NamedTuple):
    handoff: Handoff | None
    briefings: dict[str, LastBriefing]
    """By subagent."""
    news_start: int
    untold_notes: list[judge_notes.Note]


def load(database_path: str, session_id: str, host_pid: int) -> StoredSession:
    """Read a session on a connection of its own, so that no hook waits for the store's thread."""
    try:
        with reading(database_path) as db:
            briefings = {
                subagent: msgspec.json.decode(encoded, type=LastBriefing)
                for subagent, encoded in sessions.briefings(db, session_id).items()
            }
            untold_notes = judge_notes.untold(db, session_id)
            return StoredSession(
                handoffs.of_session(db, session_id),
                briefings,
                _news_start(db, session_id, host_pid),
                untold_notes,
            )
    except StoreError:  # The briefing says that the store is failing.
        return StoredSession(None, {}, 0, [])


def _news_start(db: Database, session_id: str, host_pid: int) -> int:
    """Return how far the session has read the news. One that is new, or had ended, is owed none from before now."""
    row = sessions.find(db, session_id)
    if row and not row.ended and row.host_pid == host_pid:
        return row.news_read
    return audit.last_seq(db)


def state_of(db: Database, handoff: Handoff) -> str:
    """Return "running", "ended" or "cut off".

    Some hosts say nothing when they exit, so a session that is gone was cut off only if its turn was unfinished.
    """
    if handoff.ended:
        return "ended"
    row = sessions.find(db, handoff.session)
    if row and row.host_pid and not HostProcess(row.host_pid, row.host_started).has_ended():
        return "running"
    return "cut off" if handoff.is_mid_turn else "ended"
