"""The sessions that the daemon has heard from, and which of them an MCP call belongs to."""

import time
from collections import OrderedDict, deque
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import signature
from axiom_daemon.actor import Actor
from axiom_daemon.sessions.events import Event
from axiom_daemon.sessions.inbox import Inbox
from axiom_daemon.sessions.process import host_behind, process_of
from axiom_daemon.sessions.session import Session
from axiom_shims.location import Location

# Far more than anyone runs at once. A forgotten session that comes back is only briefed again.
_MAX_SESSIONS = 500
_MAX_REMEMBERED = 1000
# For a session whose process cannot be seen, or is an editor that stays open for weeks.
SILENT_SECONDS = 2 * 3600
# A host may be restarted into the same session, so an ended process alone is not proof.
_GONE_SECONDS = 60
_CLIENTS = {"claude-code": "claude", "codex-mcp-client": "codex", "gemini-cli-mcp-client": "gemini"}
_CLIENTS |= {"copilot-cli": "copilot", "@cline/core": "cline"}


class _Announced(NamedTuple):
    use_id: str
    signature: str
    actor: Actor


class SessionTable:
    """Changed only on the event loop."""

    def __init__(self) -> None:
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self._announced: deque[_Announced] = deque(maxlen=_MAX_REMEMBERED)
        self._parents: OrderedDict[str, str] = OrderedDict()

    def get(self, session_id: str) -> Session | None:
        return self._sessions.get(session_id)

    def audience_of(self, actor: Actor) -> Inbox | None:
        session = self._sessions.get(actor.session)
        return session.audience(actor.subagent) if session else None

    def in_project(self, project: str) -> list[Session]:
        """Some may have been killed. Any thread may ask."""
        return [each for each in list(self._sessions.values()) if each.location.project == project]

    def is_live(self, session: Session, silent_seconds: float = SILENT_SECONDS) -> bool:
        is_recent = time.time() - session.active_at < silent_seconds
        return is_recent and self.get(session.id) is session and not session.process.has_ended()

    def attribute(self, event: Event) -> Event:
        """Some hosts name a subagent, or its parent that is itself one, as if it were a session."""
        if parent := self._parents.get(event.session):
            event = replace(event, session=parent, subagent=event.subagent or event.session)
        if event.subagent not in ("", event.session):
            self._parents[event.subagent] = event.session
            if len(self._parents) > _MAX_REMEMBERED:
                self._parents.popitem(last=False)
        return event

    def note(self, event: Event, location: Location) -> Session:
        session = self.seat(event.session, event.host, location)
        if session.parent_pid != event.parent_pid:
            session.parent_pid, session.process = event.parent_pid, host_behind(event.parent_pid)
        session.may_have_news |= location.project != session.location.project
        session.is_in_turn = session.is_in_turn if event.subagent else event.moment != "turn-end"
        session.location, session.abilities = location, event.abilities
        session.transcript = session.transcript or event.transcript
        session.note_activity(event.subagent)
        if event.moment == "pre-tool" and (tool := event.tool).axiom_tool:
            self._announced.appendleft(_Announced(tool.use_id, signature(tool.axiom_tool, tool.arguments), event.actor))
        return session

    def seat(self, session_id: str, host: str, location: Location) -> Session:
        if (session := self.get(session_id)) is None:
            self._forget_the_gone()
            session = self._sessions[session_id] = Session(session_id, host, location)
        self._sessions.move_to_end(session_id)
        if len(self._sessions) > _MAX_SESSIONS:
            self._sessions.popitem(last=False)
        return session

    def _forget_the_gone(self) -> None:
        """A killed host sends no last hook. What its session leaves for the next one is in the database."""
        for session in list(self._sessions.values()):
            if time.time() - session.active_at > _GONE_SECONDS and session.process.has_ended():
                del self._sessions[session.id]

    def forget(self, project: str | None) -> None:
        """Drop what one project's sessions, or all, have said and done. They keep their leases and jobs."""
        for old in [each for each in self._sessions.values() if project in (None, each.location.project)]:
            new = self._sessions[old.id] = Session(old.id, old.host, old.location)
            new.process, new.parent_pid, new.abilities = old.process, old.parent_pid, old.abilities
            new.active_at, new.is_in_turn, new.is_halted = old.active_at, old.is_in_turn, old.is_halted

    def end(self, session_id: str) -> None:
        self._sessions.pop(session_id, None)

    def identify(self, call: AgentCall, locate: Callable[[], Location]) -> tuple[Actor, Session]:
        """Who makes an MCP call. An agent whose host runs no hooks gets a session of its own, in the checkout `locate()`."""
        actor = self._announcer(call) or self._host_of(call)
        if actor and (session := self.get(actor.session)) and session.parent_pid:
            return actor, session
        actor = actor or Actor(
            _CLIENTS.get(call.client, call.client[:40] or "agent"), call.session or f"mcp-{call.bridge}"
        )
        session = self.seat(actor.session, actor.host, location := locate())
        session.location = location
        if not session.process.pid:
            session.process, session.handoff.is_mid_turn = process_of(call.pid), False
        session.note_activity(actor.subagent)
        return actor, session

    def _announcer(self, call: AgentCall) -> Actor | None:
        """The pre-tool hook saw the call first: under the same id or, failing that, with the same arguments."""
        if call.tool_use_id:
            return next((each.actor for each in self._announced if each.use_id == call.tool_use_id), None)
        alike = [(each, self.get(each.actor.session)) for each in self._announced if each.signature == call.signature]
        ours = [each for each, session in alike if session and session.process.pid in call.ancestors]
        ours += [each for each, session in alike if session and not session.abilities.is_one_process]
        if ours:
            self._announced.remove(ours[0])
        return ours[0].actor if ours else None

    def _host_of(self, call: AgentCall) -> Actor | None:
        """The session that the call names, or else the latest of the host process that the bridge descends from.

        The session id in the bridge's environment is no use: it goes stale after `/clear` and is wrong after `--continue`.
        """
        if call.session:
            return Actor(named.host, named.id, call.subagent) if (named := self.get(call.session)) else None
        for pid in call.ancestors:
            for session in reversed(self._sessions.values()):
                if session.process.pid == pid and session.parent_pid:
                    return Actor(session.host, session.id)
        return None
