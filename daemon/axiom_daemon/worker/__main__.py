"""The worker process: `python -m axiom_daemon.worker MODEL CACHE INDEX_FOLDER`."""

import os
import queue
import re
import shutil
import sys
import threading
import traceback
from array import array
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from axiom_daemon.records.ids import derived_id
from axiom_daemon.store import keywords
from axiom_daemon.worker import model
from axiom_daemon.worker.messages import Answer, Inventory, Job, Order, Progress, Query, Upsert, pack

# The model reads 256 tokens; tokenising a 100 KB rationale only to drop it would stall the queue.
_MAX_EMBEDDED_CHARACTERS = 4000
# A new decision is first a query, to find its neighbours, and a moment later a row.
_QUERIES_REMEMBERED = 64


class Jobs:
    def __init__(self, encoder: Any, folder: Path) -> None:
        from axiom_daemon.worker.index import (
            Index,
        )  # LanceDB is slow to import; by now the daemon knows we are loading.

        self._encoder = encoder
        self._queried: dict[str, Any] = {}
        self._index = Index(folder, len(self._embed(["warm up"])["warm up"]))

    def _embed(self, texts: list[str]) -> dict[str, Any]:
        fresh = [text for text in texts if text not in self._queried]
        clipped = [text[:_MAX_EMBEDDED_CHARACTERS] for text in fresh]
        vectors = self._encoder.encode(clipped, normalize_embeddings=True, show_progress_bar=False) if fresh else []
        return self._queried | dict(zip(fresh, vectors, strict=True))

    def answer(self, job: Job) -> Answer:
        try:
            return self._do(job)
        except Exception as error:  # LanceDB reports damage in many ways. The daemon refills an emptied table.
            traceback.print_exc()
            self._index.discard(job.project)
            cause = re.sub(r",? *(?:location: )?/\S+\.rs:\d+:\d+", "", str(error))
            return Answer(error=f"the index failed and is being rebuilt: {cause}"[:300])

    def _do(self, job: Job) -> Answer:
        if isinstance(job, Inventory):
            return Answer(keys=self._index.keys(job.project))
        if isinstance(job, Query):
            return self._query(job)
        if isinstance(job, Upsert):
            return self._upsert(job)
        self._index.compact(job.project)
        return Answer()

    def _query(self, job: Query) -> Answer:
        self._queried = dict(list(self._embed([job.text]).items())[-_QUERIES_REMEMBERED:])
        words = " ".join(keywords.words(job.text)) if job.by_keyword else ""
        return Answer(
            nearest=self._index.nearest(job.project, self._queried[job.text], job.limit),
            keys=self._index.matching(job.project, words, job.limit) if words else [],
        )

    def _upsert(self, job: Upsert) -> Answer:
        missing = [row for row in job.rows if row.vector is None]
        embedded = self._embed([row.text for row in missing])
        fresh = {row.key: embedded[row.text].astype("float32").tobytes() for row in missing}
        vectors = [array("f", row.vector or fresh[row.key]).tolist() for row in job.rows]
        texts = [keywords.segment(row.text) for row in job.rows]
        self._index.upsert(job.project, [row.key for row in job.rows], texts, vectors)
        return Answer(vectors=fresh)


def _read_orders(pipe: BinaryIO, orders: "queue.SimpleQueue[Order]") -> None:
    """Ends the process when the pipe closes, which it does however the daemon dies, even in mid-download."""
    try:
        while len(header := pipe.read(4)) == 4:
            orders.put(msgspec.msgpack.decode(pipe.read(int.from_bytes(header)), type=Order))
    finally:
        os._exit(0)


def main() -> None:
    name, cache, index_folder = sys.argv[1:]
    os.nice(5)  # Hooks come first.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Libraries print.
    orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
    threading.Thread(target=_read_orders, args=(os.fdopen(os.dup(0), "rb"), orders), daemon=True).start()

    def send(message: Answer | Progress) -> None:
        pipe.write(pack(message))
        pipe.flush()

    folder = Path(index_folder, derived_id(name))
    try:
        jobs = Jobs(model.load(name, cache, send), folder)
    except Exception as error:
        traceback.print_exc()
        send(Progress("unavailable", str(error).strip().partition("\n")[0][:300]))
        os._exit(1)
    for other in Path(index_folder).glob("*"):
        if other != folder:  # Another model's vectors.
            shutil.rmtree(other, ignore_errors=True)
    send(Progress("ready"))
    while True:
        order = orders.get()
        send(msgspec.structs.replace(jobs.answer(order.job), number=order.number))


if __name__ == "__main__":
    main()
