"""Moving queued revisions into the index."""

import anyio

from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import embedded_text
from axiom_daemon.store import queue, vectors
from axiom_daemon.store.thread import Store
from axiom_daemon.worker.messages import Compact, Inventory, Row, Upsert
from axiom_daemon.worker.supervisor import Worker, WorkerFailed

# A search waits behind at most one batch, about half a second of embedding.
_BATCH_ROWS = 96
_BATCH_SECONDS = 300.0
# Lets a burst of decisions become one write, and keeps that write out of the way of the burst's own checks.
_GATHER_SECONDS = 0.3


class Indexer:
    def __init__(self, store: Store, worker: Worker) -> None:
        self._store, self._db, self._worker = store, store.db, worker
        self._indexed: dict[str, tuple[int, set[str]]] = {}

    def wake(self) -> None:
        self._worker.changed.set()

    async def indexed(self, collection: str, seconds: float) -> set[str]:
        """The keys in the collection's table. What it should have and lacks is queued. Raises WorkerFailed."""
        generation = self._worker.generation
        if collection not in self._indexed or self._indexed[collection][0] != generation:
            try:
                keys = set((await self._worker.ask(Inventory(collection), seconds)).keys)
            except WorkerFailed:
                if self._worker.generation == generation:
                    raise
                generation = self._worker.generation  # The table was damaged, and the worker has emptied it.
                keys = set((await self._worker.ask(Inventory(collection), seconds)).keys)
            await self._store.run(self._queue_missing, collection, keys)
            self._indexed[collection] = generation, keys
            self.wake()
        return self._indexed[collection][1]

    async def step(self) -> None:
        """Index all that is due, then wait until there may be more."""
        if self._worker.is_off:
            await self._store.run(queue.clear, self._db, "index")
        written: dict[str, int] = {}
        while (due := await self._store.run(queue.due, self._db, "index", _BATCH_ROWS))[1]:
            self._worker.warm()
            if not self._worker.is_ready:
                await self._worker.changed.wait(60)
                return
            await self._index(*due)
            written[due[0]] = written.get(due[0], 0) + len(due[1])
        for collection in (collection for collection, rows in written.items() if rows > _BATCH_ROWS):
            await self._worker.ask(Compact(collection), _BATCH_SECONDS)
        await self._worker.changed.wait(await self._store.run(queue.seconds_until_due, self._db, "index"))
        await anyio.sleep(_GATHER_SECONDS)

    async def _index(self, collection: str, keys: list[str]) -> None:
        model = self._worker.model
        try:
            indexed = await self.indexed(collection, _BATCH_SECONDS)
            rows = await self._store.run(self._rows, collection, [key for key in keys if key not in indexed], model)
            computed = (await self._worker.ask(Upsert(collection, rows), _BATCH_SECONDS)).vectors if rows else {}
        except WorkerFailed as error:
            await self._store.run(queue.postpone, self._db, "index", collection, keys, str(error))
            return
        indexed.update(keys)
        await self._store.run(self._finish, collection, keys, model, computed)

    def _rows(self, collection: str, keys: list[str], model: str) -> list[Row]:
        stored = filter(None, (revisions.by_key(self._db, collection, key) for key in keys))
        return [
            Row(held.key, embedded_text(held), vectors.cached(self._db, model, held.key.partition(":")[2]))
            for held in stored
        ]

    def _finish(self, collection: str, keys: list[str], model: str, computed: dict[str, bytes]) -> None:
        with self._db.transaction():
            vectors.keep(self._db, model, {key.partition(":")[2]: vector for key, vector in computed.items()})
            queue.finish(self._db, "index", collection, keys)

    def _queue_missing(self, collection: str, indexed: set[str]) -> None:
        if missing := revisions.keys(self._db, collection) - indexed:
            queue.put(self._db, "index", collection, missing)
