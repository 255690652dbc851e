"""Moving queued revisions into the index."""

from collections import Counter
from typing import NamedTuple

import anyio

from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import embedded_text
from axiom_daemon.store import queue, vectors
from axiom_daemon.store import revisions as stored_revisions
from axiom_daemon.store.thread import Store
from axiom_daemon.worker.messages import Compact, Inventory, Row, Upsert
from axiom_daemon.worker.supervisor import Worker, WorkerFailed

# A search waits behind at most one batch, about half a second of embedding.
_BATCH_ROWS = 96
_BATCH_SECONDS = 300.0
_LOADING_WAIT_SECONDS = 60
# Lets a burst of decisions become one write, and keeps that write out of the way of the burst's own checks.
_GATHER_SECONDS = 0.3


class _TableKeys(NamedTuple):
    """The keys in one table, which hold good until the worker's generation changes."""

    generation: int
    keys: set[str]


class Indexer:
    """The background task that feeds the worker from the queue, and what it knows of the worker's tables."""

    def __init__(self, store: Store, worker: Worker) -> None:
        self._store = store
        self._db = store.db
        self._worker = worker
        self._tables: dict[str, _TableKeys] = {}

    def wake(self) -> None:
        """Have `step` look at the queue again."""
        self._worker.changed.set()

    async def indexed_keys(self, collection: str, seconds: float) -> set[str]:
        """Return the keys in the collection's table, and queue the revisions that it lacks. Raises WorkerFailed."""
        table = self._tables.get(collection)
        if table is None or table.generation != self._worker.generation:
            table = await self._read_table(collection, seconds)
            await self._store.run(self._queue_missing, collection, table.keys)
            self._tables[collection] = table
            self.wake()
        return table.keys

    async def _read_table(self, collection: str, seconds: float) -> _TableKeys:
        generation = self._worker.generation
        try:
            answer = await self._worker.ask(Inventory(collection), seconds)
        except WorkerFailed:
            if self._worker.generation == generation:
                raise
            # The table was damaged, and the worker has emptied it.
            generation = self._worker.generation
            answer = await self._worker.ask(Inventory(collection), seconds)
        return _TableKeys(generation, set(answer.keys))

    async def step(self) -> None:
        """Index all that is due, then wait until there may be more."""
        if self._worker.is_off:
            await self._store.run(queue.clear, self._db, "index")
        rows_written: Counter[str] = Counter()
        while True:
            collection, keys = await self._store.run(queue.due, self._db, "index", _BATCH_ROWS)
            if not keys:
                break
            self._worker.warm()
            if not self._worker.is_ready:
                await self._worker.changed.wait(_LOADING_WAIT_SECONDS)
                return
            await self._index_batch(collection, keys)
            rows_written[collection] += len(keys)
        for collection, rows in rows_written.items():
            if rows > _BATCH_ROWS:
                await self._worker.ask(Compact(collection), _BATCH_SECONDS)
        seconds_until_due = await self._store.run(queue.seconds_until_due, self._db, "index")
        await self._worker.changed.wait(seconds_until_due)
        if not self._worker.is_ready:
            self._tables.clear()  # The next worker is asked for its keys afresh.
        await anyio.sleep(_GATHER_SECONDS)

    async def _index_batch(self, collection: str, keys: list[str]) -> None:
        vector_space = self._worker.vector_space
        try:
            indexed = await self.indexed_keys(collection, _BATCH_SECONDS)
            new_keys = [key for key in keys if key not in indexed]
            computed = await self._upsert(collection, new_keys, vector_space)
        except WorkerFailed as error:
            await self._store.run(queue.postpone, self._db, "index", collection, keys, str(error))
            return
        indexed.update(keys)
        await self._store.run(self._finish, collection, keys, vector_space, computed)

    async def _upsert(self, collection: str, keys: list[str], vector_space: str) -> dict[str, bytes]:
        """Send the revisions to the worker, and return the vectors that it had to compute, by key."""
        rows = await self._store.run(self._rows_for, collection, keys, vector_space)
        if not rows:
            return {}
        answer = await self._worker.ask(Upsert(collection, rows), _BATCH_SECONDS)
        return answer.vectors

    def _rows_for(self, collection: str, keys: list[str], vector_space: str) -> list[Row]:
        rows = []
        for key in keys:
            if record := revisions.by_key(self._db, collection, key):
                vector = vectors.cached(self._db, vector_space, _revision_in(record.key))
                rows.append(Row(record.key, embedded_text(record), vector))
        return rows

    def _finish(self, collection: str, keys: list[str], vector_space: str, computed: dict[str, bytes]) -> None:
        by_revision = {_revision_in(key): vector for key, vector in computed.items()}
        with self._db.transaction():
            vectors.save(self._db, vector_space, by_revision)
            queue.finish(self._db, "index", collection, keys)

    def _queue_missing(self, collection: str, indexed: set[str]) -> None:
        if missing := stored_revisions.keys(self._db, collection) - indexed:
            queue.put(self._db, "index", collection, missing)


def _revision_in(key: str) -> str:
    """A key is `ID:REVISION`."""
    return key.partition(":")[2]
