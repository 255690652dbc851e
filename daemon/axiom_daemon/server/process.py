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
from axiom_daemon.server import heap
from axiom_daemon.server.lock import LifetimeLock
from axiom_daemon.server.logs import start_logging
from axiom_daemon.server.serve import serve
from axiom_daemon.store.database import Database


def run(on_ready: Callable[[], None]) -> None:
    """Serve until stopped. Raises AxiomError or OSError if the daemon cannot start."""
    lock = LifetimeLock()
    if not lock.acquire():
        raise AxiomError("A daemon is already running. `axiomctl status` shows it, and `axiomctl stop` ends it.")
    folders = settle_folders()
    start_logging(folders.log_file, to_stderr=sys.stderr.isatty())
    # The store's thread can compute for seconds; by default it would keep a hook waiting 5 ms at each step.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    heap.share_between_threads()
    try:
        with contextlib.closing(Database(os.path.join(folders.data, "axiom.db"))) as db:
            anyio.run(serve, db, folders, lock, on_ready)
    except Exception:
        logging.getLogger(__name__).exception("axiomd failed")
        raise
