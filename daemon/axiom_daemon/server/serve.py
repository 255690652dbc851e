"""The daemon's life: its tasks, and an orderly end."""

import contextlib
import logging
import os
import signal
import socket
from collections.abc import AsyncIterator, Awaitable, Callable

import anyio
from anyio.abc import TaskGroup

from axiom_client import __version__
from axiom_client.errors import AxiomError
from axiom_client.folders import Folders
from axiom_daemon.server.assembly import Daemon, assemble
from axiom_daemon.server.listener import listen, remove_socket
from axiom_daemon.server.lock import LifetimeLock
from axiom_daemon.stamps import stamp_of
from axiom_daemon.store.database import Database
from axiom_daemon.worker.supervisor import WorkerFailed
from axiom_shims.home import socket_path
from axiom_shims.outage import end_outage

_log = logging.getLogger(__name__)
_DRAIN_SECONDS = 3.0
_WATCH_SECONDS = 1.0
_LAST_CLIENTS_SECONDS = 0.02
_PAUSE_AFTER_FAILURE_SECONDS = 2.0


async def serve(
    db: Database,
    folders: Folders,
    lock: LifetimeLock,
    on_ready: Callable[[], None],
    inherited: socket.socket | None,
    is_service: bool,
) -> None:
    """Serve until told to stop, or until there is a reason to. `inherited` is systemd's socket, if it made one."""
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        listener = inherited or listen()
        async with anyio.create_task_group() as background:
            daemon = assemble(db, folders, lock, background, is_service=is_service)
            with contextlib.closing(daemon.shutdown):
                _log.info("axiomd %s is listening, pid %d", __version__, os.getpid())
                end_outage()
                on_ready()
                background.start_soon(_stop_on_signal, daemon, signals)
                for step in daemon.background_steps:
                    background.start_soon(_forever, step)
                await _serve_requests(daemon, listener, owns_socket=not inherited)
                await daemon.shutdown.save()
                background.cancel_scope.cancel()
    _log.info("axiomd has stopped")


async def _stop_on_signal(daemon: Daemon, signals: AsyncIterator[signal.Signals]) -> None:
    await anext(signals)
    daemon.tasks.stopping.set()


async def _serve_requests(daemon: Daemon, listener: socket.socket, *, owns_socket: bool) -> None:
    """Accept connections until the daemon must stop, then give those in hand a little time to finish."""
    async with anyio.create_task_group() as requests:
        await _accept_on(listener, daemon, requests, owns_socket=owns_socket)
        # systemd's socket is its own to make again, and holds new clients for the next daemon.
        while owns_socket and not daemon.tasks.stopping.is_set():
            _log.warning("The socket was deleted; making it again")
            await _accept_on(listen(), daemon, requests, owns_socket=True)
        daemon.tasks.stopping.set()
        requests.cancel_scope.deadline = anyio.current_time() + _DRAIN_SECONDS


async def _accept_on(listener: socket.socket, daemon: Daemon, requests: TaskGroup, *, owns_socket: bool) -> None:
    """Accept connections until the daemon must stop, or the socket's file is gone."""

    async def accept() -> None:
        await anyio.wait_readable(listener)
        with contextlib.suppress(BlockingIOError, ConnectionAbortedError):  # The client has given up meanwhile.
            client, _ = listener.accept()
            requests.start_soon(daemon.connections.serve, client)

    listener.setblocking(False)
    with listener:
        async with anyio.create_task_group() as accepting:
            accepting.start_soon(_forever, accept)
            await _watch(daemon)
            if owns_socket and daemon.tasks.stopping.is_set() and daemon.watch.lock.is_intact():
                remove_socket()
                await anyio.sleep(_LAST_CLIENTS_SECONDS)  # Clients that connected just before are still served.
            accepting.cancel_scope.cancel()


async def _watch(daemon: Daemon) -> None:
    """Return when the daemon must stop, or its socket's file is gone."""
    stopping = daemon.tasks.stopping
    while stamp_of(socket_path()):
        with anyio.move_on_after(_WATCH_SECONDS):
            await stopping.wait()
        end_outage()  # Getting here shows that the event loop is not frozen.
        if stopping.is_set():
            return
        if reason := await daemon.watch.look():
            _log.warning("%s; stopping", reason)
            stopping.set()
            return


async def _forever(step: Callable[[], Awaitable[None]]) -> None:
    """Repeat a step. One that fails is logged, and tried again after a pause."""
    while True:
        try:
            await step()
        except (AxiomError, WorkerFailed, OSError) as error:
            _log.error("%s", error)
            await anyio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
        except Exception:
            _log.exception("A background task failed")
            await anyio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
