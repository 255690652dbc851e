"""The sessions that the daemon has heard from, and which of them an MCP call belongs to."""

import time
from collections import OrderedDict, defaultdict
from typing import NamedTuple

from axiom_client.protocol.envelope import AgentCall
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
        self.has_acted = self.is_reminded = False
        self.tolerated: set[str] = set()
        """The bans that it was warned of, or that a person let it break."""
        self.history = History()
        self.own_decisions: set[str] = set()
        """The paths of the decision files that it wrote."""
        self._audiences: defaultdict[str, Audience] = defaultdict(Audience)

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
        session.audience(event.subagent).note_activity(location)
        self._sessions[event.session] = session
        if len(self._sessions) > _MAX_SESSIONS:
            self._sessions.popitem(last=False)
        if event.moment == "pre-tool" and event.tool.axiom_tool and event.tool.use_id:
            self._announced[event.tool.use_id] = Caller(event.actor, location.root)
            if len(self._announced) > _MAX_ANNOUNCED_CALLS:
                self._announced.popitem(last=False)
        return session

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


def store_start(db: Database, session: Session) -> None:
    db.run(
        "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, NULL)"
        " ON CONFLICT DO UPDATE SET host_pid = excluded.host_pid, root = excluded.root, ended = NULL",
        *(session.id, session.host, session.host_pid, session.location.root, clock.now()),
    )


def store_end(db: Database, session_id: str) -> None:
    db.run("UPDATE sessions SET ended = ? WHERE id = ?", clock.now(), session_id)
    db.run("DELETE FROM told WHERE session = ?", session_id)
