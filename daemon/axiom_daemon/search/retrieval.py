"""Asking the index which records are near a text, in meaning and in words."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set, Sized
from typing import Generic, NamedTuple, TypeVar

from axiom_client import edition
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord
from axiom_daemon.search.indexer import Indexer
from axiom_daemon.search.ranking import Meaning
from axiom_daemon.search.subjects import Subject
from axiom_daemon.store import keywords, revisions
from axiom_daemon.store.thread import Store
from axiom_daemon.worker.messages import Query
from axiom_daemon.worker.supervisor import Worker, WorkerFailed

WORKER_SECONDS = 3.0
_SEARCH_RESULTS = 200
_COSINE_RESULTS = 100
# The index also holds old revisions and other branches' decisions, which are dropped afterwards. This limits how many
# more results are fetched to make up for them.
_MOST_SPARE_SEARCH_RESULTS = 2000
_KEYWORD_RESULTS_FETCHED = 1000
_FUSION_DAMPING = 20

Found = TypeVar("Found", DecisionRecord, MemoryRecord)


class Hits(NamedTuple, Generic[Found]):
    """The results of a search, best first."""

    nearest: list[tuple[Found, float]]
    """The records that are nearest in meaning, each with its cosine."""
    matching: list[Found]
    """The records that match by keyword."""
    caveat: str
    """Why the search by meaning was not made, or not in full."""


def fuse(*rankings: Iterable[Found]) -> list[Found]:
    """Merge rankings by reciprocal rank fusion: high on any list is good, and on several is better."""
    scores: defaultdict[str, float] = defaultdict(float)
    by_key = {}
    for ranking in rankings:
        for rank, record in enumerate(ranking):
            scores[record.key] += 1 / (_FUSION_DAMPING + rank)
            by_key[record.key] = record
    return sorted(by_key.values(), key=lambda record: scores[record.key], reverse=True)


class Retriever:
    """Search through the worker, with the database's keywords for whatever the worker cannot answer."""

    def __init__(self, store: Store, worker: Worker, indexer: Indexer) -> None:
        self._store = store
        self._worker = worker
        self._indexer = indexer

    async def search(self, collection: str, among: Mapping[str, Found], text: str) -> Hits[Found]:
        """Search `among`, which maps keys to records, without waiting for the model to load."""
        self._worker.warm()
        try:
            indexed = await self._indexer.indexed_keys(collection, WORKER_SECONDS)
            limit = _SEARCH_RESULTS + _spare_results(indexed, among)
            answer = await self._worker.ask(Query(collection, text, limit), WORKER_SECONDS)
        except WorkerFailed as error:
            self._indexer.wake()
            matching = await self._match_keywords(collection, among, text)
            return Hits([], matching, self._caveat_for(error))
        nearest = [(among[key], cosine) for key, cosine in answer.nearest if key in among]
        matching = [among[key] for key in answer.keys if key in among]
        unindexed = {key: among[key] for key in among.keys() - indexed}
        if not unindexed:
            return Hits(nearest, matching, "")

        first_number = await self._store.run(revisions.first_number, self._store.db, collection, unindexed)
        matching_unindexed = await self._match_keywords(collection, unindexed, text, first_number)
        return Hits(nearest, fuse(matching, matching_unindexed), _pending_caveat(len(unindexed)))

    async def expect(self, collection: str, text: str) -> None:
        """Have a model that is loaded embed a text now. It remembers the vector, so a search for that text is quicker."""
        with contextlib.suppress(WorkerFailed):  # The search will say why.
            await self._worker.ask(Query(collection, text, limit=0, by_keyword=False), WORKER_SECONDS)

    async def meaning_of(self, subject: Subject, wanted: Mapping[str, Set[str]], seconds: float) -> Meaning:
        """Return how near a subject is to the keys wanted from each collection, if the worker says within `seconds`."""
        self._worker.warm()
        cosines: dict[str, float] = {}
        compared: Set[str] = frozenset()
        everyday = 0.0
        results = _SEARCH_RESULTS if subject.is_search else _COSINE_RESULTS
        try:
            for collection, keys in wanted.items():
                indexed = await self._indexer.indexed_keys(collection, seconds)
                limit = results + _spare_results(indexed, keys)
                query = Query(collection, subject.text, limit, by_keyword=False, request=subject.request)
                answer = await self._worker.ask(query, seconds)
                cosines.update((key, cosine) for key, cosine in answer.nearest if key in keys)
                compared = compared | indexed if compared else indexed
                everyday = answer.everyday
        except WorkerFailed as error:
            self._indexer.wake()
            return Meaning(caveat=self._caveat_for(error))
        unindexed = sum(len(keys - compared) for keys in wanted.values()) if subject.is_search else 0
        return Meaning(cosines, compared, everyday, _pending_caveat(unindexed))

    async def _match_keywords(
        self, collection: str, among: Mapping[str, Found], text: str, first_number: int = 0
    ) -> list[Found]:
        keys = await self._store.run(
            keywords.match, self._store.db, collection, text, _KEYWORD_RESULTS_FETCHED, first_number=first_number
        )
        matching = [among[key] for key in keys if key in among]
        return matching[:_SEARCH_RESULTS]

    def _caveat_for(self, error: WorkerFailed) -> str:
        if edition.why_no_model():
            return edition.why_no_model()
        if self._worker.is_off:
            return "Matched by keyword only: the model is switched off."
        cause = str(error) if self._worker.is_ready else f"the model is {self._worker.info.state}"
        return f"Matched by keyword only; the semantic check is pending ({cause})."


def _pending_caveat(unindexed: int) -> str:
    if not unindexed:
        return ""
    return f"The semantic check is pending for {unindexed:,} that are not indexed yet; keywords covered those."


def _spare_results(indexed: Sized, wanted: Sized) -> int:
    unwanted_rows = max(len(indexed) - len(wanted), 0)
    return min(unwanted_rows, _MOST_SPARE_SEARCH_RESULTS)
