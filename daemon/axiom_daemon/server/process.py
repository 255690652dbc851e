"""Becoming the daemon."""

import contextlib
import gc
import logging
import os
import sys
from collections.abc import Callable

import anyio

from axiom_client.errors import AxiomError
from axiom_client.folders import record_folders
from axiom_client.install.launcher import refresh_launcher
from axiom_daemon.background import heap
from axiom_daemon.server import activation
from axiom_daemon.server.lock import LifetimeLock
from axiom_daemon.server.logs import start_logging
from axiom_daemon.server.serve import serve
from axiom_daemon.server.upgrade import erase_old_secrets
from axiom_daemon.store import database, recovery
from axiom_shims.outage import note_start

# Other threads can compute for seconds. By default each would keep a hook waiting 5 ms at every step.
_THREAD_SWITCH_SECONDS = 0.0005


def run(on_ready: Callable[[], None], *, is_service: bool) -> None:
    """Serve until stopped. Raises AxiomError or OSError if the daemon cannot start."""
    lock = LifetimeLock()
    inherited = activation.inherited_socket()
    if inherited:
        is_service = True
    # Exiting on a held lock would leave systemd's socket unit failed.
    if not lock.acquire(waits=is_service):
        raise AxiomError("A daemon is already running. `axiomctl status` shows it, and `axiomctl stop` ends it.")
    note_start()
    folders = record_folders()
    start_logging(folders.log_file, to_stderr=sys.stderr.isatty())
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    gc.freeze()
    gc.enable()
    heap.share_between_threads()
    heap.keep_large_blocks_apart()
    with contextlib.suppress(AxiomError):  # `doctor` reports a launcher that does not work.
        refresh_launcher()
    try:
        with contextlib.closing(recovery.open_or_replace(os.path.join(folders.data, database.FILE))) as db:
            erase_old_secrets(db, folders)
            anyio.run(serve, db, folders, lock, on_ready, inherited, is_service)
    except Exception as failure:
        logging.getLogger(__name__).exception("axiomd failed")
        cause = _first_cause(failure)
        if inherited and inherited.fileno() >= 0:
            activation.turn_away(inherited, f"The daemon could not start: {cause}")
        raise cause from None


def _first_cause(error: Exception) -> Exception:
    """Return the error that a task group has wrapped, perhaps several times."""
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error
