"""Whoever holds a lease, a lock or a job."""

import time

from msgspec import Struct

from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.sessions.process import HostProcess
from axiom_daemon.sessions.table import SILENT_SECONDS, SessionTable


class Holder(Struct, frozen=True):
    """A session, with its subagents; or a person, who has none."""

    host: str = "person"
    session: str = ""
    process: HostProcess = HostProcess()

    def __str__(self) -> str:
        return f"{one_line(self.host, 40)} session {one_line(self.session, 80)}" if self.session else "the user"


class Holders:
    def __init__(self, table: SessionTable) -> None:
        self._table, self._began = table, time.time()

    def of(self, actor: Actor) -> Holder:
        session = self._table.get(actor.session)
        return Holder(session.host, session.id, session.process) if session else Holder()

    def is_alive(self, holder: Holder, silent_seconds: float = SILENT_SECONDS) -> bool:
        """A session that an earlier daemon knew counts as silent since this one began."""
        if session := self._table.get(holder.session):
            return self._table.is_live(session, silent_seconds)
        return not holder.session or (time.time() - self._began < silent_seconds and not holder.process.has_ended())
