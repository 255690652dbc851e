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
from typing import BinaryIO

import msgspec

from axiom_daemon.records.ids import derived_id
from axiom_daemon.store import keywords
from axiom_daemon.worker import everyday, model
from axiom_daemon.worker.embedder import Embedder
from axiom_daemon.worker.messages import LENGTH_BYTES, Answer, Inventory, Job, Order, Progress, Query, Upsert, pack

_MAX_ERROR_CHARACTERS = 300
_RUST_SOURCE_LINE = re.compile(r",? *(?:location: )?/\S+\.rs:\d+:\d+")


class JobRunner:
    """The loaded model and its index, which together answer the daemon's jobs."""

    def __init__(self, embedder: Embedder, folder: Path) -> None:
        # LanceDB is slow to import; by now the daemon knows that the worker is loading.
        from axiom_daemon.worker.index import Index

        self._embedder = embedder
        self._everyday_vectors = embedder.embed_queries(list(everyday.PROMPTS))
        self._index = Index(folder, embedder.dimensions)

    def answer(self, job: Job) -> Answer:
        """Do the job. If it fails, delete the project's table and answer with the error."""
        try:
            return self._run(job)
        except Exception as error:  # LanceDB reports damage in many ways. The daemon refills an emptied table.
            traceback.print_exc()
            self._index.discard(job.project)
            cause = _RUST_SOURCE_LINE.sub("", str(error))
            message = f"the index failed and is being rebuilt: {cause}"
            return Answer(error=message[:_MAX_ERROR_CHARACTERS])

    def _run(self, job: Job) -> Answer:
        if isinstance(job, Inventory):
            return Answer(keys=self._index.keys(job.project))
        if isinstance(job, Query):
            return self._query(job)
        if isinstance(job, Upsert):
            return self._upsert(job)
        self._index.compact(job.project)
        return Answer()

    def _query(self, job: Query) -> Answer:
        (vector,) = self._embedder.embed_queries([job.text])
        if job.request:  # A cosine with this blend is the same blend of the two cosines.
            (request_vector,) = self._embedder.embed_queries([job.request])
            vector = (2 * vector + request_vector) / 3
        found = self._index.nearest(job.project, vector, job.limit)
        nearest = [(key, self._embedder.rescale(cosine)) for key, cosine in found]
        words = keywords.words(job.text) if job.by_keyword else []
        if not words:
            everyday_cosine = max(float(other @ vector) for other in self._everyday_vectors)
            return Answer(nearest=nearest, everyday=self._embedder.rescale(everyday_cosine))
        return Answer(nearest=nearest, keys=self._index.matching(job.project, " ".join(words), job.limit))

    def _upsert(self, job: Upsert) -> Answer:
        without_vector = [row for row in job.rows if row.vector is None]
        embedded = self._embedder.embed_documents([row.text for row in without_vector])
        computed = {
            row.key: vector.astype("float32").tobytes() for row, vector in zip(without_vector, embedded, strict=True)
        }
        keys = [row.key for row in job.rows]
        texts = [keywords.segment(row.text) for row in job.rows]
        vectors = [array("f", row.vector or computed[row.key]).tolist() for row in job.rows]
        self._index.upsert(job.project, keys, texts, vectors)
        return Answer(vectors=computed)


def _read_orders(pipe: BinaryIO, orders: queue.SimpleQueue[Order]) -> None:
    """Queue the orders. End the process when the pipe closes, as it does however the daemon dies, even in mid-download."""
    try:
        while True:
            header = pipe.read(LENGTH_BYTES)
            if len(header) < LENGTH_BYTES:
                break
            body = pipe.read(int.from_bytes(header))
            orders.put(msgspec.msgpack.decode(body, type=Order))
    finally:
        os._exit(0)


def _delete_other_indexes(folder: Path) -> None:
    """The folders beside this model's hold the vectors of models that are no longer used."""
    for other in folder.parent.glob("*"):
        if other != folder:
            shutil.rmtree(other, ignore_errors=True)


def main() -> None:
    """Load the model, then answer the daemon's orders one at a time until its pipe closes."""
    model_name, cache, index_folder = sys.argv[1:]
    os.nice(5)  # Hooks come first.
    from_daemon = os.fdopen(os.dup(0), "rb")
    to_daemon = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What libraries print must not get among the messages.
    orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
    threading.Thread(target=_read_orders, args=(from_daemon, orders), daemon=True).start()

    def send(message: Answer | Progress) -> None:
        to_daemon.write(pack(message))
        to_daemon.flush()

    try:
        embedder = Embedder(model_name, model.load(model_name, cache, send))
        folder = Path(index_folder, derived_id(embedder.vector_space))
        runner = JobRunner(embedder, folder)
    except Exception as error:
        traceback.print_exc()
        send(Progress("unavailable", model.first_line_of(error)[:_MAX_ERROR_CHARACTERS]))
        os._exit(1)
    _delete_other_indexes(folder)
    send(Progress("ready", vector_space=embedder.vector_space))
    while True:
        order = orders.get()
        answer = runner.answer(order.job)
        answer.number = order.number
        send(answer)


if __name__ == "__main__":
    main()
