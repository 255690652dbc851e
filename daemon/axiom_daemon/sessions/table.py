"""The sessions that the daemon has heard from."""

import time
from collections import OrderedDict, deque
from typing import NamedTuple

from msgspec.structs import replace

from axiom_client.protocol.tools import signature
from axiom_daemon.actor import Actor
from axiom_daemon.sessions.events import Event
from axiom_daemon.sessions.inbox import Inbox
from axiom_daemon.sessions.process import host_behind
from axiom_daemon.sessions.session import Session
from axiom_shims.location import Location

# Far more than anyone runs at once. A forgotten session that comes back is only briefed again.
_MAX_SESSIONS = 500
_MAX_REMEMBERED = 1000
# For a session whose process cannot be seen, or is an editor that stays open for weeks.
SILENT_SECONDS = 2 * 3600
# A host may be restarted into the same session, so an ended process alone is not proof.
_GONE_SECONDS = 60


class AnnouncedCall(NamedTuple):
    """A call to one of Axiom's tools, as its pre-tool hook saw it."""

    use_id: str
    signature: str
    actor: Actor


class SessionTable:
    """Used only on the event loop."""

    def __init__(self) -> None:
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self.announced_calls: deque[AnnouncedCall] = deque(maxlen=_MAX_REMEMBERED)
        """The latest first."""
        self._parents: OrderedDict[str, str] = OrderedDict()

    def get(self, session_id: str) -> Session | None:
        return self._sessions.get(session_id)

    def all(self) -> list[Session]:
        """Return every session, with the one that was used last at the end."""
        return list(self._sessions.values())

    def in_project(self, project: str) -> list[Session]:
        """Return a project's sessions. Some may have been killed."""
        return [session for session in self._sessions.values() if session.location.project == project]

    def inbox_of(self, actor: Actor) -> Inbox | None:
        session = self._sessions.get(actor.session)
        return session.inbox(actor.subagent) if session else None

    def subagents_of(self, session_id: str) -> list[str]:
        return [subagent for subagent, parent in self._parents.items() if parent == session_id]

    def is_live(self, session: Session, silent_seconds: float = SILENT_SECONDS) -> bool:
        """Say whether a session has not ended, has been heard from lately, and still has its host's process."""
        is_recent = time.time() - session.active_at < silent_seconds
        return is_recent and self.get(session.id) is session and not session.process.has_ended()

    def attribute(self, event: Event) -> Event:
        """Return the event under its top session's id. Some hosts name a subagent as if it were a session."""
        if parent := self._parents.get(event.session):
            event = replace(event, session=parent, subagent=event.subagent or event.session)
        if event.subagent not in ("", event.session):
            self._parents[event.subagent] = event.session
            if len(self._parents) > _MAX_REMEMBERED:
                self._parents.popitem(last=False)
        return event

    def note_event(self, event: Event, location: Location) -> Session:
        """Return the session that a hook's event belongs to, brought up to date with it."""
        session = self.get_or_add(event.session, event.host, location)
        if session.parent_pid != event.parent_pid:
            session.parent_pid = event.parent_pid
            session.process = host_behind(event.parent_pid)
        if location.project != session.location.project:
            session.may_have_news = True
        if not event.subagent:
            session.is_in_turn = event.moment != "turn-end"
        session.move_to(location)
        session.abilities = event.abilities
        session.transcript = session.transcript or event.transcript
        session.note_activity(event.subagent)
        tool = event.tool
        if event.moment == "pre-tool" and tool.axiom_tool:
            announced = AnnouncedCall(tool.use_id, signature(tool.axiom_tool, tool.arguments), event.actor)
            self.announced_calls.appendleft(announced)
        return session

    def get_or_add(self, session_id: str, host: str, location: Location) -> Session:
        session = self.get(session_id)
        if session is None:
            self._forget_killed()
            session = Session(session_id, host, location)
            self._sessions[session_id] = session
        self._sessions.move_to_end(session_id)
        if len(self._sessions) > _MAX_SESSIONS:
            self._sessions.popitem(last=False)
        return session

    def remove(self, session_id: str) -> None:
        self._sessions.pop(session_id, None)

    def purge(self, project: str | None) -> None:
        """Drop what one project's sessions, or all, have said and done. They keep their leases and jobs."""
        for old in self.all():
            if project not in (None, old.location.project):
                continue
            new = Session(old.id, old.host, old.location)
            new.process = old.process
            new.parent_pid = old.parent_pid
            new.abilities = old.abilities
            new.active_at = old.active_at
            new.is_in_turn = old.is_in_turn
            self._sessions[old.id] = new

    def _forget_killed(self) -> None:
        """Drop the sessions whose host is gone. A killed host sends no last hook, and its handoff is in the database."""
        for session in self.all():
            if time.time() - session.active_at > _GONE_SECONDS and session.process.has_ended():
                del self._sessions[session.id]
