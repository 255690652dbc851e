"""The reader of each project that is in use."""

import contextlib
import threading
from collections.abc import Container

from axiom_daemon.projects import identities, revisions
from axiom_daemon.projects.agent_edits import AgentEditsFile
from axiom_daemon.projects.reader import RecordReader
from axiom_daemon.projects.registry import project_id
from axiom_daemon.store.database import StoreError, reading
from axiom_daemon.store.revisions import known_roots
from axiom_shims.location import Location


class Readers:
    """Any thread may use it."""

    def __init__(self, database_path: str) -> None:
        self.database_path = database_path
        self._readers: dict[str, RecordReader] = {}
        self._loading: dict[str, threading.Lock] = {}

    def of(self, location: Location) -> RecordReader:
        """Return the reader of a checkout's project, following that checkout."""
        reader = self._readers.get(location.project)
        if reader is None:
            with self._loading.setdefault(location.project, threading.Lock()):
                reader = self._readers.get(location.project) or self._load(location.project)
                self._readers[location.project] = reader
        reader.add_checkout(location)
        return reader

    def loaded(self) -> list[RecordReader]:
        return list(self._readers.values())

    def forget(self, project: str) -> None:
        self._readers.pop(project, None)

    def keep_only(self, projects: Container[str]) -> None:
        for path in list(self._readers):
            if path not in projects:
                del self._readers[path]

    def _load(self, path: str) -> RecordReader:
        """Begin from what the database last saw, so that only the files that have changed since are parsed."""
        reader = RecordReader(path, AgentEditsFile(project_id(path)))
        identity = identities.current().get(path)
        former_paths = identity.former_paths if identity else []
        # Without the database, every file is parsed.
        with contextlib.suppress(StoreError), reading(self.database_path) as db:
            for root in known_roots(db, reader.id):
                # The store's thread may not have followed a move yet.
                current_root = path if root in former_paths else root
                location = reader.locate(current_root) or Location(path, current_root)
                reader.add_checkout(location, revisions.files_of(db, reader.id, root))
        if main := reader.locate(path):
            reader.add_checkout(main)
        return reader
