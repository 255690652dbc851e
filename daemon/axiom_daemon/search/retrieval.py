"""Hybrid search: nearness in meaning and keyword matches, fused by rank."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from axiom_daemon.projects import revisions
from axiom_daemon.projects.revisions import Held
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


class Hits(NamedTuple):
    nearest: list[tuple[Held, float]]
    matching: list[Held]
    caveat: str
    """Why the search by meaning was not made, or not in full."""

    def ranked(self, least_cosine: float = RELATED_COSINE) -> list[Held]:
        return fuse([held for held, cosine in self.nearest if cosine >= least_cosine], self.matching)


def fuse(*rankings: Iterable[Held]) -> list[Held]:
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

    async def search(self, project: str, among: Mapping[str, Held], text: str) -> Hits:
        """Search `among`, which maps keys to decisions. It never waits for the model to load."""
        self._worker.warm()
        try:
            indexed = await self._indexer.indexed(project, _WORKER_SECONDS)
            fetched = _FETCHED + min(max(len(indexed) - len(among), 0), 10 * _FETCHED)
            answer = await self._worker.ask(Query(project, text, fetched), _WORKER_SECONDS)
        except WorkerFailed as error:
            self._indexer.wake()
            return Hits([], await self._by_keyword(project, among, text), self._why_not(error))
        nearest = [(among[key], cosine) for key, cosine in answer.nearest if key in among]
        matching = [among[key] for key in answer.keys if key in among]
        if not (waiting := {key: among[key] for key in among.keys() - indexed}):
            return Hits(nearest, matching, "")
        caveat = f"The semantic check is pending for {len(waiting):,} that are not indexed yet; keywords covered those."
        first = await self._store.run(revisions.first_number, self._store.db, project, waiting)
        return Hits(nearest, fuse(matching, await self._by_keyword(project, waiting, text, first)), caveat)

    async def _by_keyword(self, project: str, among: Mapping[str, Held], text: str, first: int = 0) -> list[Held]:
        keys = await self._store.run(keywords.match, self._store.db, project, text, 5 * _FETCHED, first_number=first)
        return [among[key] for key in keys if key in among][:_FETCHED]

    def _why_not(self, error: WorkerFailed) -> str:
        if self._worker.is_off:
            return "Matched by keyword only: the model is switched off."
        cause = str(error) if self._worker.is_ready else f"the model is {self._worker.info.state}"
        return f"Matched by keyword only; the semantic check is pending ({cause})."
