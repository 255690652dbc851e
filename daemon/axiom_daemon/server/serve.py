"""The daemon's life: its tasks, and an orderly end."""

import contextlib
import logging
import os
import signal
import socket
from collections.abc import Awaitable, Callable

import anyio
from anyio.abc import SocketListener, TaskGroup

from axiom_client import __version__
from axiom_client.errors import AxiomError
from axiom_client.folders import Folders
from axiom_daemon.actor import DAEMON
from axiom_daemon.api import github, judging
from axiom_daemon.api.core import Core
from axiom_daemon.guard import blocks
from axiom_daemon.records.reading import stamp_of
from axiom_daemon.server import heap
from axiom_daemon.server.listener import listen, serve_connection
from axiom_daemon.server.lock import LifetimeLock
from axiom_daemon.server.shutdown import ShutdownWatch
from axiom_daemon.sessions import retention
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database
from axiom_daemon.worker.supervisor import WorkerFailed
from axiom_shims.home import socket_path
from axiom_shims.recovery import end_outage

_log = logging.getLogger(__name__)
_FIRST_EXPIRY_SECONDS, _EXPIRY_SECONDS = 3, 6 * 3600
_DRAIN_SECONDS = 3.0
_PATROL_SECONDS = 1.0
# An editor's save or a branch switch is a burst of events.
_SETTLE_SECONDS = 0.05
# Work that the next change would undo waits for a lull. A hook that needs it sooner does it.
_QUIET_SECONDS = 0.3
_PAUSE_AFTER_FAILURE_SECONDS = 2.0


async def serve(
    db: Database,
    folders: Folders,
    lock: LifetimeLock,
    on_ready: Callable[[], None],
    inherited: socket.socket | None,
    is_service: bool,
) -> None:
    stopping = anyio.Event()
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        listener = await SocketListener.from_socket(inherited) if inherited else await listen()

        async def stop_on_signal() -> None:
            await anext(signals)
            stopping.set()

        async with anyio.create_task_group() as background:
            with contextlib.closing(Core(db, folders, stopping, background)) as core:
                _log.info("axiomd %s is listening, pid %d", __version__, os.getpid())
                end_outage()
                on_ready()
                background.start_soon(stop_on_signal)
                for step in (
                    core.worker.run,
                    core.indexer.step,
                    lambda: _upkeep(core),
                    lambda: judging.step(core),
                    lambda: github.step(core),
                    lambda: _expire(core),
                ):
                    background.start_soon(_forever, step)
                async with anyio.create_task_group() as requests:
                    patrol = ShutdownWatch(core, lock, is_service=is_service)
                    while await _accept_until(stopping, core, listener, requests, patrol, owns_socket=not inherited):
                        _log.warning("The socket was deleted; making it again")
                        listener = await listen()
                    requests.cancel_scope.deadline = anyio.current_time() + _DRAIN_SECONDS
                with anyio.move_on_after(_DRAIN_SECONDS), contextlib.suppress(AxiomError):
                    await core.store.run(core.save_books)
                    await core.store.run(core.pulse.store, db)
                    await core.store.run(audit.anchor, db)
                background.cancel_scope.cancel()
    _log.info("axiomd has stopped")


async def _accept_until(
    stopping: anyio.Event,
    core: Core,
    listener: SocketListener,
    requests: TaskGroup,
    patrol: ShutdownWatch,
    *,
    owns_socket: bool,
) -> bool:
    """True if it must go on with a new socket. systemd's socket stays, and holds new clients for the next daemon."""
    async with listener, anyio.create_task_group() as accepting:
        accepting.start_soon(_forever, lambda: _accept(core, listener, requests))
        await _patrol(stopping, core, patrol)
        if not owns_socket:
            stopping.set()
        elif stopping.is_set() and patrol.lock.is_intact():
            with contextlib.suppress(FileNotFoundError):
                os.unlink(socket_path())
            await anyio.sleep(0.02)  # Clients that connected just before are still served.
        accepting.cancel_scope.cancel()
    return not stopping.is_set()


async def _accept(core: Core, listener: SocketListener, requests: TaskGroup) -> None:
    requests.start_soon(serve_connection, core, await listener.accept())


async def _patrol(stopping: anyio.Event, core: Core, patrol: ShutdownWatch) -> None:
    """Return when the daemon must stop, or its socket is gone."""
    while stamp_of(socket_path()) and not stopping.is_set():
        with anyio.move_on_after(_PATROL_SECONDS):
            await stopping.wait()
        end_outage()  # Getting here shows that the loop is not frozen.
        if blocks.are_waiting():
            core.upkeep.set()
        if not stopping.is_set() and (reason := await patrol.reason_to_stop()):
            _log.warning("%s; stopping", reason)
            stopping.set()


async def _upkeep(core: Core) -> None:
    await core.upkeep.wait()
    is_busy = True
    while is_busy:
        await anyio.sleep(_SETTLE_SECONDS)
        while not await core.store.run(core.tend):
            pass
        is_busy = await core.upkeep.wait(_QUIET_SECONDS)
    await core.store.run(core.save_books)
    await core.store.run(audit.anchor, core.db)
    await core.store.run(core.db.run, "PRAGMA shrink_memory")
    heap.release()


async def _expire(core: Core) -> None:
    await anyio.sleep(_FIRST_EXPIRY_SECONDS)  # Whoever started the daemon goes first.
    await core.store.run(retention.purge, core.db, DAEMON, days=core.settings.values.retention_days)
    await anyio.sleep(_EXPIRY_SECONDS)


async def _forever(step: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await step()
        except (AxiomError, WorkerFailed, OSError) as error:
            _log.error("%s", error)
            await anyio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
        except Exception:
            _log.exception("A background task failed")
            await anyio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
