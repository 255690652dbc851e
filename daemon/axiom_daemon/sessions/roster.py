"""The sessions that the daemon has heard from, and which of them an MCP call belongs to."""

import time
from collections import OrderedDict, defaultdict
from typing import NamedTuple

import psutil

from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.sessions import Handoff
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.guard.reflexes import History
from axiom_daemon.sessions.audience import Audience
from axiom_daemon.sessions.events import Event
from axiom_daemon.store.database import Database
from axiom_shims.location import Location

# Far more than anyone runs at once. A forgotten session that comes back is only briefed again.
_MAX_SESSIONS = 500
_MAX_ANNOUNCED_CALLS = 1000


class Session:
    def __init__(self, session_id: str, host: str, location: Location) -> None:
        self.id, self.host = session_id, host
        self.location = location
        """The checkout where it last worked."""
        self.host_pid = 0
        self.started_ns = time.time_ns()
        self.has_acted = self.is_reminded = self.is_restored = False
        self.handoff = Handoff(session=session_id, host=host, root=location.root, started=clock.now())
        self.transcript = ""
        self.tolerated: set[str] = set()
        """The bans that it was warned of, or that a person let it break."""
        self.history = History()
        self.own_decisions: set[str] = set()
        """The paths of the decision files that it wrote."""
        self._audiences: defaultdict[str, Audience] = defaultdict(Audience)

    def dismiss(self, subagent: str) -> None:
        if subagent:
            self._audiences.pop(subagent, None)

    def audience(self, subagent: str) -> Audience:
        return self._audiences[subagent]


class Caller(NamedTuple):
    actor: Actor
    cwd: str | None
    """Where the agent is working, which may not be where its host was started."""


class Roster:
    """Changed only on the event loop."""

    def __init__(self) -> None:
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self._announced: OrderedDict[str, Caller] = OrderedDict()

    def get(self, session_id: str) -> Session | None:
        return self._sessions.get(session_id)

    def audience_of(self, actor: Actor) -> Audience | None:
        session = self._sessions.get(actor.session)
        return session.audience(actor.subagent) if session else None

    def note(self, event: Event, location: Location) -> Session:
        session = self._sessions.pop(event.session, None) or Session(event.session, event.host, location)
        session.location, session.host_pid = location, event.host_pid
        session.transcript = session.transcript or event.transcript
        session.audience(event.subagent).note_activity(location)
        self._sessions[event.session] = session
        if len(self._sessions) > _MAX_SESSIONS:
            self._sessions.popitem(last=False)
        if event.moment == "pre-tool" and event.tool.axiom_tool and event.tool.use_id:
            self._announced[event.tool.use_id] = Caller(event.actor, location.root)
            if len(self._announced) > _MAX_ANNOUNCED_CALLS:
                self._announced.popitem(last=False)
        return session

    def adopt(self, actor: Actor, location: Location) -> Session:
        """A session for an agent whose host runs no hooks."""
        return self._sessions.setdefault(actor.session, Session(actor.session, actor.host, location))

    def forget(self, project: str | None) -> None:
        """Drop what is held of one project's sessions, or of all. Those still running start a new handoff."""
        for session in [each for each in self._sessions.values() if project in (None, each.location.project)]:
            del self._sessions[session.id]

    def end(self, session_id: str) -> None:
        self._sessions.pop(session_id, None)

    def identify(self, call: AgentCall) -> Caller:
        """The pre-tool hook that announced the call says who made it.

        Failing that, it is the latest session of the host process that the bridge descends from. The session id in
        the bridge's environment is no use: it goes stale after `/clear` and is wrong after `--continue`.
        """
        if caller := self._announced.get(call.tool_use_id or ""):
            return caller
        for pid in call.ancestors:
            for session in reversed(self._sessions.values()):
                if session.host_pid == pid:
                    return Caller(Actor(session.host, session.id), session.location.root)
        return Caller(Actor(call.client or "agent", f"mcp-{call.bridge}"), None)


class Unaudited(NamedTuple):
    id: str
    host_pid: int
    has_ended: bool
    transcript: str
    position: int
    statements: list[str]
    """What its prompts said that reads as a correction or a decision, in case the transcript is gone."""


def store_start(db: Database, session: Session) -> None:
    db.run(
        "INSERT INTO sessions (id, host, host_pid, root, started, transcript) VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET host_pid = excluded.host_pid, root = excluded.root, ended = NULL, is_audited = 0",
        *(session.id, session.host, session.host_pid, session.location.root, clock.now(), session.transcript),
    )


def state_of(db: Database, handoff: Handoff) -> str:
    if handoff.ended:
        return "ended"
    rows = db.run("SELECT host_pid FROM sessions WHERE id = ?", handoff.session)
    return "running" if rows and rows[0][0] and psutil.pid_exists(rows[0][0]) else "cut off"


def store_statements(db: Database, session_id: str, sentences: list[str]) -> None:
    if sentences:
        db.run(
            "UPDATE sessions SET statements = statements || ? WHERE id = ?",
            "".join(f"{each}\n" for each in sentences),
            session_id,
        )


def unaudited(db: Database, root: str) -> list[Unaudited]:
    rows = db.run(
        "SELECT id, host_pid, ended NOTNULL, transcript, position, statements FROM sessions WHERE root = ? AND NOT is_audited",
        root,
    )
    return [Unaudited(*row)._replace(statements=row[-1].splitlines()) for row in rows]


def store_audited(db: Database, session_id: str, position: int, *, is_over: bool) -> None:
    db.run(
        "UPDATE sessions SET position = ?, statements = '', is_audited = ? WHERE id = ?", position, is_over, session_id
    )


def store_end(db: Database, session_id: str) -> None:
    db.run("UPDATE sessions SET ended = ? WHERE id = ?", clock.now(), session_id)
    db.run("DELETE FROM told WHERE session = ?", session_id)
