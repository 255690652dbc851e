"""What a stopping daemon saves and closes."""

import contextlib

import anyio

from axiom_client.errors import AxiomError
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.store import audit

_SAVING_SECONDS = 3.0


class Shutdown:
    def __init__(self, projects: OpenProjects, sessions: LiveSessions, enforcer: Enforcer) -> None:
        self._projects = projects
        self._sessions = sessions
        self._enforcer = enforcer

    async def save(self) -> None:
        """Store what is only in memory, for as long as a stopping daemon may take."""
        store = self._projects.store
        with anyio.move_on_after(_SAVING_SECONDS), contextlib.suppress(AxiomError):
            self._sessions.save_stats()
            await store.run(audit.anchor, store.db)
            await in_pool(self._enforcer.save_all)

    def close(self) -> None:
        """End the watcher's thread, and the store's once it has finished its work."""
        self._projects.close()
        self._projects.store.close()
