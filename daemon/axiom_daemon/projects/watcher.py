"""Hearing of changes under each checkout's `.axiom/`."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterable

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from axiom_daemon.projects.checkout import Checkout
from axiom_daemon.records import layout

_log = logging.getLogger(__name__)
# Not opens and closes: the daemon's own reads would wake it without end.
_CHANGES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
]


class _Handler(events.FileSystemEventHandler):
    def __init__(self, checkout: Checkout, on_change: Callable[[], None]) -> None:
        self.checkout, self._on_change = checkout, on_change
        self.is_lost = False

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        top = layout.path_of(self.checkout.root)
        self.is_lost |= f"{os.fsdecode(event.src_path)}/" == top and event.event_type in ("deleted", "moved")
        self.checkout.touched.update(os.fsdecode(path).removeprefix(top) for path in (event.src_path, event.dest_path))
        self._on_change()


class Watcher:
    """Calls `on_change` from its own thread. A folder that it cannot watch is left to the checkout's reconcile."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._observer = Observer()
        self._watches: dict[str, tuple[_Handler, ObservedWatch | None]] = {}
        self._observer.start()
        self.problem = ""

    def follow(self, checkouts: Iterable[Checkout]) -> None:
        """Watch exactly these, starting again where a branch switch removed the folder and made it anew."""
        wanted = {each.root: each for each in checkouts if os.path.isdir(layout.path_of(each.root))}
        for root, (handler, watch) in list(self._watches.items()):
            if handler.is_lost or wanted.get(root) is not handler.checkout:
                del self._watches[root]
                if watch:
                    with contextlib.suppress(KeyError, OSError):
                        self._observer.unschedule(watch)
        for root in wanted.keys() - self._watches.keys():
            handler, watch = _Handler(wanted[root], self._on_change), None
            try:
                watch = self._observer.schedule(
                    handler, f"{root}/{layout.FOLDER}", recursive=True, event_filter=_CHANGES
                )
            except OSError as error:
                self.problem = (
                    f"Changes under {root} cannot be watched ({error.strerror or error}). They are found at the next request "
                    "instead. On Linux, raise fs.inotify.max_user_watches and max_user_instances, then run `axiomctl stop`."
                )
                _log.warning("%s", self.problem)
            wanted[root].reconcile_soon()  # For whatever changed while nothing was watching.
            self._watches[root] = handler, watch

    def close(self) -> None:
        self._observer.stop()
        self._observer.join(timeout=2)
