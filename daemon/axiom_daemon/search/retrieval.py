"""Hybrid search: nearness in meaning and keyword matches, fused by rank."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from typing import Generic, NamedTuple, TypeVar

import anyio

from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord
from axiom_daemon.search.indexer import Indexer
from axiom_daemon.store import keywords
from axiom_daemon.store.thread import Store
from axiom_daemon.worker.messages import Query
from axiom_daemon.worker.supervisor import Worker, WorkerFailed

_WORKER_SECONDS = 3.0
# The index also holds old revisions and other branches' decisions, which are dropped afterwards.
_FETCHED = 200
# Under this cosine, MiniLM's nearest neighbours have nothing to do with a short query.
RELATED_COSINE = 0.2
_FUSION_DAMPING = 20
_COSINES_FETCHED = 40

Found = TypeVar("Found", DecisionRecord, MemoryRecord)


class Hits(NamedTuple, Generic[Found]):
    nearest: list[tuple[Found, float]]
    matching: list[Found]
    caveat: str
    """Why the search by meaning was not made, or not in full."""

    def ranked(self, least_cosine: float = RELATED_COSINE) -> list[Found]:
        return fuse([held for held, cosine in self.nearest if cosine >= least_cosine], self.matching)


def fuse(*rankings: Iterable[Found]) -> list[Found]:
    """Reciprocal rank fusion: high on any list is good, and on several is better."""
    scores: defaultdict[str, float] = defaultdict(float)
    by_key = {}
    for ranking in rankings:
        for rank, held in enumerate(ranking):
            scores[held.key] += 1 / (_FUSION_DAMPING + rank)
            by_key[held.key] = held
    return [by_key[key] for key in sorted(scores, key=scores.__getitem__, reverse=True)]


class Retriever:
    def __init__(self, store: Store, worker: Worker, indexer: Indexer) -> None:
        self._store, self._worker, self._indexer = store, worker, indexer

    async def search(self, collection: str, among: Mapping[str, Found], text: str) -> Hits[Found]:
        """Search `among`, which maps keys to records. It never waits for the model to load."""
        self._worker.warm()
        try:
            indexed = await self._indexer.indexed(collection, _WORKER_SECONDS)
            fetched = _FETCHED + min(max(len(indexed) - len(among), 0), 10 * _FETCHED)
            answer = await self._worker.ask(Query(collection, text, fetched), _WORKER_SECONDS)
        except WorkerFailed as error:
            self._indexer.wake()
            return Hits([], await self._by_keyword(collection, among, text), self._why_not(error))
        nearest = [(among[key], cosine) for key, cosine in answer.nearest if key in among]
        matching = [among[key] for key in answer.keys if key in among]
        if not (waiting := {key: among[key] for key in among.keys() - indexed}):
            return Hits(nearest, matching, "")
        caveat = f"The semantic check is pending for {len(waiting):,} that are not indexed yet; keywords covered those."
        first = await self._store.run(revisions.first_number, self._store.db, collection, waiting)
        return Hits(nearest, fuse(matching, await self._by_keyword(collection, waiting, text, first)), caveat)

    async def cosines(
        self, wanted: Mapping[str, Set[str]], text: str, seconds: float, *, fill: bool = True
    ) -> dict[str, float]:
        """For keys in several collections, as far as the worker can say within `seconds`.

        With `fill`, an indexed key that is not among the nearest gets 0, so that only those not compared are missing.
        """
        found: dict[str, float] = {}
        if wanted:
            self._worker.warm()
        with anyio.move_on_after(seconds), contextlib.suppress(WorkerFailed):
            for collection, keys in wanted.items():
                indexed = await self._indexer.indexed(collection, seconds)
                fetched = _COSINES_FETCHED + min(max(len(indexed) - len(keys), 0), _FETCHED)
                answer = await self._worker.ask(Query(collection, text, fetched, by_keyword=False), seconds)
                found |= dict.fromkeys(keys & indexed, 0.0) if fill else {}
                found |= {key: cosine for key, cosine in answer.nearest if key in keys}
        return found

    async def _by_keyword(self, collection: str, among: Mapping[str, Found], text: str, first: int = 0) -> list[Found]:
        keys = await self._store.run(keywords.match, self._store.db, collection, text, 5 * _FETCHED, first_number=first)
        return [among[key] for key in keys if key in among][:_FETCHED]

    def _why_not(self, error: WorkerFailed) -> str:
        if self._worker.is_off:
            return "Matched by keyword only: the model is switched off."
        cause = str(error) if self._worker.is_ready else f"the model is {self._worker.info.state}"
        return f"Matched by keyword only; the semantic check is pending ({cause})."
