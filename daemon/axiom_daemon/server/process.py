"""Becoming the daemon."""

import contextlib
import gc
import logging
import os
import sys
from collections.abc import Callable

import anyio

from axiom_client.errors import AxiomError
from axiom_client.folders import settle_folders
from axiom_client.install.launcher import refresh_launcher
from axiom_daemon.server import activation, heap
from axiom_daemon.server.lock import LifetimeLock
from axiom_daemon.server.logs import start_logging
from axiom_daemon.server.serve import serve
from axiom_daemon.store import recovery
from axiom_shims.recovery import note_start


def run(on_ready: Callable[[], None], *, is_service: bool) -> None:
    """Serve until stopped. Raises AxiomError or OSError if the daemon cannot start."""
    lock, inherited = LifetimeLock(), activation.inherited_socket()
    is_service |= inherited is not None
    # Exiting on a held lock would leave systemd's socket unit failed.
    if not lock.acquire(waits=is_service):
        raise AxiomError("A daemon is already running. `axiomctl status` shows it, and `axiomctl stop` ends it.")
    note_start()
    folders = settle_folders()
    start_logging(folders.log_file, to_stderr=sys.stderr.isatty())
    # The store's thread can compute for seconds; by default it would keep a hook waiting 5 ms at each step.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    heap.share_between_threads()
    with contextlib.suppress(AxiomError):  # `doctor` reports a launcher that does not work.
        refresh_launcher()
    try:
        with contextlib.closing(recovery.open_or_replace(os.path.join(folders.data, "axiom.db"))) as db:
            anyio.run(serve, db, folders, lock, on_ready, inherited, is_service)
    except Exception as failure:
        logging.getLogger(__name__).exception("axiomd failed")
        error = failure
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if inherited and inherited.fileno() >= 0:
            activation.turn_away(inherited, f"The daemon could not start: {error}")
        raise error from None
