"""Hearing of changes under each checkout's `.axiom/`."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterable

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from axiom_daemon.projects.files import CheckoutFiles
from axiom_daemon.records import layout

_log = logging.getLogger(__name__)
# Not opens and closes: the daemon's own reads would wake it without end.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


class _Handler(events.FileSystemEventHandler):
    def __init__(self, files: CheckoutFiles, on_change: Callable[[], None]) -> None:
        self.files = files
        self.watch: ObservedWatch | None = None
        self.is_folder_gone = False
        self._on_change = on_change

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        top = layout.path_of(self.files.root)
        source = os.fsdecode(event.src_path)
        if f"{source}/" == top and event.event_type in ("deleted", "moved"):
            self.is_folder_gone = True
            self.files.is_watched = False
        self.files.touched.add(source.removeprefix(top))
        self.files.touched.add(os.fsdecode(event.dest_path).removeprefix(top))
        self._on_change()


class Watcher:
    """Calls `on_change` from its own thread. Changes in a folder that it cannot watch are left to be found by a scan."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.problem = ""
        self._on_change = on_change
        self._handlers: dict[str, _Handler] = {}
        self._observer = Observer()
        self._observer.start()

    def follow(self, checkouts: Iterable[CheckoutFiles]) -> None:
        """Watch exactly these, starting again where a branch switch removed the folder and made it anew."""
        wanted = {files.root: files for files in checkouts if os.path.isdir(layout.path_of(files.root))}
        for root, handler in list(self._handlers.items()):
            if handler.is_folder_gone or wanted.get(root) is not handler.files:
                self._stop(self._handlers.pop(root))
        for root in wanted.keys() - self._handlers.keys():
            self._handlers[root] = self._start(wanted[root])

    def close(self) -> None:
        self._observer.stop()
        self._observer.join(timeout=2)

    def _start(self, files: CheckoutFiles) -> _Handler:
        handler = _Handler(files, self._on_change)
        try:
            folder = f"{files.root}/{layout.FOLDER}"
            handler.watch = self._observer.schedule(handler, folder, recursive=True, event_filter=_CHANGES)
            files.is_watched = True
        except OSError as error:
            self.problem = (
                f"Changes under {files.root} cannot be watched ({error.strerror or error}). They are found at the next "
                "request instead. On Linux, raise fs.inotify.max_user_watches and max_user_instances, then run "
                "`axiomctl stop`."
            )
            _log.warning("%s", self.problem)
        files.scan_soon()  # For whatever changed while nothing was watching.
        return handler

    def _stop(self, handler: _Handler) -> None:
        handler.files.is_watched = False
        if handler.watch:
            with contextlib.suppress(KeyError, OSError):
                self._observer.unschedule(handler.watch)
