"""The libraries of the projects that have been asked about lately."""

from collections import OrderedDict

import anyio.to_thread
import msgspec

from axiom_daemon.store.postgres import knowledge
from axiom_daemon.team.messages import Knowledge
from axiom_daemon.team_server.batches import Database
from axiom_daemon.team_server.library import Library

_MOST_KEPT = 32


class Libraries:
    """Used on the event loop."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._loading = anyio.Lock()
        self._loaded: OrderedDict[str, tuple[str, Library]] = OrderedDict()
        """By project, the digest of what was pushed and its library. The most lately used is last."""

    async def of(self, project: str) -> Library | None:
        """Return a project's library, or None if its records have never been pushed."""
        stamp = await self._database.run(knowledge.stamp, project)
        if stamp is None:
            return None
        library = self._kept(project, stamp.digest) or await self._load(project, stamp.digest)
        self._loaded.move_to_end(project)
        return library

    def _kept(self, project: str, digest: str) -> Library | None:
        kept_digest, library = self._loaded.get(project, ("", None))
        return library if kept_digest == digest else None

    async def _load(self, project: str, digest: str) -> Library:
        async with self._loading:  # A page asks several things at once, and one reading serves them all.
            if library := self._kept(project, digest):
                return library
            content = await self._database.run(knowledge.content, project)
            library = await anyio.to_thread.run_sync(lambda: Library(msgspec.json.decode(content, type=Knowledge)))
            self._loaded[project] = (digest, library)
            if len(self._loaded) > _MOST_KEPT:
                self._loaded.popitem(last=False)
            return library
