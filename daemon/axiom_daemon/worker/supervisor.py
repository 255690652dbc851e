"""The daemon's side of the worker: starting it on demand, asking it things, and ending it when idle."""

import contextlib
import itertools
import logging
import os
import sys
import time

import anyio
import msgspec
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.text import TextReceiveStream

from axiom_client.folders import Folders
from axiom_client.protocol.daemon import ModelInfo
from axiom_daemon.settings import NO_MODEL, Settings
from axiom_daemon.wakeup import Wakeup
from axiom_daemon.worker.messages import Answer, Compact, Inventory, Order, Progress, Query, Upsert, pack

_log = logging.getLogger(__name__)
# A laptop that was offline is usually back within this, and a failed start costs seconds of CPU.
_RETRY_SECONDS = 600
_CRASHES_BEFORE_RESTING = 3
# With no sign of life for this long, a load or a download is stuck.
_SILENCE_SECONDS = 600
_QUIET = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANCEDB_LOG": "error",
    "TOKENIZERS_PARALLELISM": "false",
    "TRANSFORMERS_VERBOSITY": "error",
    # torch's threads otherwise spin between calls, on the cores that LanceDB and the hooks need.
    "OMP_WAIT_POLICY": "PASSIVE",
}


class WorkerFailed(Exception):
    """The worker did not answer, or answered with an error."""


class Worker:
    def __init__(self, settings: Settings, folders: Folders) -> None:
        self._settings, self._folders = settings, folders
        self.model = settings.values.model
        self.generation = 0
        """Rises with each start and each failure, after which the tables may hold less than they did."""
        self.changed = Wakeup()
        self._progress = Progress("idle")
        self._process: Process | None = None
        self._wanted = Wakeup()
        self._turn = anyio.Lock()
        self._numbers = itertools.count(1)
        self._awaited: tuple[int, anyio.Event] | None = None
        self._answer = Answer()
        self._used_at = self._retry_at = 0.0
        self._crashes = 0

    @property
    def is_ready(self) -> bool:
        return self._progress.state == "ready" and self.model == self._settings.values.model

    @property
    def is_off(self) -> bool:
        return self._settings.values.model == NO_MODEL

    @property
    def info(self) -> ModelInfo:
        if self.is_off:
            return ModelInfo(NO_MODEL, "unavailable", "The model is switched off, so search is by keyword only.")
        name, pid = self._settings.values.model, self._process.pid if self._process else None
        progress = self._progress if name == self.model else Progress("idle")
        return ModelInfo(name, progress.state, progress.detail, progress.downloaded_bytes, pid)

    def warm(self, *, retry: bool = False) -> None:
        """Start loading the model unless it is loaded, or has just failed to load and `retry` is false."""
        self._used_at = time.monotonic()
        is_new_model = self.model != self._settings.values.model
        if self._process and is_new_model:
            self._end()
        may_start = retry or is_new_model or self._used_at >= self._retry_at
        if may_start and not self.is_off and (is_new_model or self._progress.state in ("idle", "unavailable")):
            self.model, self._progress = self._settings.values.model, Progress("loading")
            self._wanted.set()

    async def ask(self, job: Inventory | Upsert | Query | Compact, seconds: float) -> Answer:
        """Raises WorkerFailed unless the worker is ready and answers within `seconds`."""
        with anyio.move_on_after(seconds), contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async with self._turn:
                if not (self.is_ready and self._process and self._process.stdin):
                    raise WorkerFailed("the model is not loaded")
                self._used_at = time.monotonic()
                number, answered = self._awaited = next(self._numbers), anyio.Event()
                await self._process.stdin.send(pack(Order(number, job)))
                await answered.wait()
                if self._answer.number != number or self._answer.error:
                    raise WorkerFailed(self._answer.error or "the worker stopped")
                self._crashes = 0
                return self._answer
        raise WorkerFailed(f"the worker did not answer within {seconds:g} s")

    async def run(self) -> None:
        """Own each worker process in turn, until cancelled."""
        while True:
            await self._wanted.wait()
            if self._progress.state == "loading":
                await self._supervise(self.model)

    async def _supervise(self, model: str) -> None:
        command = [sys.executable, "-E", "-P", "-m", "axiom_daemon.worker", model, self._folders.models]
        self.generation += 1
        try:
            async with await anyio.open_process(
                [*command, f"{self._folders.data}/index"], env=_QUIET | dict(os.environ)
            ) as process:
                self._process = process
                _log.info("Worker %d is loading %s", process.pid, model)
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(_log_output, process)
                    tasks.start_soon(self._end_when_idle)
                    await self._listen(process, model)
                    tasks.cancel_scope.cancel()
                was_ended = self._process is None
                self._end()
        except OSError as error:
            self._give_up(f"its process could not be started ({error})")
            return
        finally:
            self._process = None
            if self._awaited:
                self._awaited[1].set()
        if self.model == model and self._progress.state != "unavailable":
            self._crashes += not was_ended
            if self._crashes >= _CRASHES_BEFORE_RESTING:
                self._give_up(f"its process keeps stopping (status {process.returncode})")
            elif not was_ended:
                self._progress = Progress("idle")
        self.changed.set()

    async def _listen(self, process: Process, model: str) -> None:
        assert process.stdout
        stream = BufferedByteReceiveStream(process.stdout)
        with contextlib.suppress(anyio.IncompleteRead):
            while True:
                body = await stream.receive_exactly(int.from_bytes(await stream.receive_exactly(4)))
                message: Answer | Progress = msgspec.msgpack.decode(body, type=Answer | Progress)
                if isinstance(message, Answer):
                    self.generation += bool(message.error)
                    if self._awaited and self._awaited[0] == message.number:
                        self._answer = message
                        self._awaited[1].set()
                elif message.state == "unavailable":
                    self._give_up(message.detail)
                elif message != self._progress and self._process and self.model == model:
                    self._progress, self._used_at = message, time.monotonic()
                    self.changed.set()

    async def _end_when_idle(self) -> None:
        while self._process:
            limit = self._settings.values.worker_idle_seconds if self._progress.state == "ready" else _SILENCE_SECONDS
            if time.monotonic() - self._used_at > limit and not self._turn.locked():
                if self._progress.state == "ready":
                    self._progress = Progress("idle")
                else:
                    self._give_up("loading it made no progress")
                self._end()
            await anyio.sleep(min(limit / 4, 5))

    def _end(self) -> None:
        # The index survives a kill at any moment, and torch takes seconds to leave politely.
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(ProcessLookupError):
                process.kill()

    def _give_up(self, cause: str) -> None:
        detail = (
            f"The model {self.model} is unavailable: {cause}. Recording and keyword search still work. "
            "`axiomctl check` tries again."
        )
        _log.warning("%s", detail)
        self._progress, self._retry_at, self._crashes = (
            Progress("unavailable", detail),
            time.monotonic() + _RETRY_SECONDS,
            0,
        )
        self.changed.set()


async def _log_output(process: Process) -> None:
    assert process.stderr
    async for text in TextReceiveStream(process.stderr, errors="replace"):
        _log.info("Worker: %s", text.rstrip())
