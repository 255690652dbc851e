"""`axiomctl check`: finishing all the queued work, then reporting the open conflicts."""

import re

import anyio

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.decision_requests import Check, CheckReport
from axiom_daemon.conflicts import sharing
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.store import queue
from axiom_daemon.store.thread import Store
from axiom_daemon.worker.supervisor import WorkerFailed

_POLL_SECONDS = 0.05
_INVENTORY_SECONDS = 60


@route(Role.ANYONE)
async def check(caller: Caller, request: Check, projects: OpenProjects, search: Search) -> CheckReport:
    store = projects.store
    judge = projects.judge
    checkout = await projects.enter(caller.cwd)
    if request.model is not None and not (judge.is_on and re.fullmatch(r"\w\S*", request.model)):
        raise UsageError(
            "--model needs a model's name, and the judge on: `axiomctl config set judge api` (or `claude`)."
        )
    if request.all:
        await store.run(checkout.finder.start_over)
    judge.model = request.model
    judge.is_checking_all = request.all
    try:
        obstacles = await _finish_indexing(store, search, checkout)
        checkout = await projects.enter(caller.cwd)  # Loading the model can take minutes.
        await projects.finish_checking(checkout)
        obstacles += await _finish_judging(projects, checkout, everything=request.all)
    finally:
        judge.model = None
        judge.is_checking_all = False
    reviews_written = 0
    try:
        reviews_written = await store.run(sharing.share_stored, checkout.conflict_log, checkout.root, caller.actor)
    except AxiomError as error:
        obstacles.append(f"The reviews could not be written for the team. {error}")
    if projects.store_problem:
        obstacles.append(projects.store_problem)
    problems = await projects.problems(checkout)

    def report() -> CheckReport:
        log = checkout.conflict_log
        view = checkout.view
        with_teammates = len(checkout.conflicts_with_teammates())
        return CheckReport(
            log.open_conflicts(view), problems, log.tally(view), obstacles, reviews_written, with_teammates
        )

    return await store.run(report)


async def _finish_indexing(store: Store, search: Search, checkout: OpenCheckout) -> list[str]:
    """Wait for the model and the index. Returns what stands in their way, if anything does."""
    worker = search.worker
    await store.run(queue.retry_now, store.db)
    worker.warm(retry=True)
    search.indexer.wake()
    while not worker.is_off:
        worker.warm()
        if worker.info.state == "unavailable":
            return [worker.info.detail]
        if worker.is_ready:
            try:
                await search.indexer.indexed_keys(checkout.project.id, _INVENTORY_SECONDS)
            except WorkerFailed as error:
                if worker.is_ready:
                    return [f"The index could not be opened: {error}."]
                continue
            failures = await _failures_once_idle(store, "index")
            if failures is not None:
                return [f"{count:,} could not be indexed: {error}." for error, count in failures.items()]
        await anyio.sleep(_POLL_SECONDS)
    return []


async def _finish_judging(projects: OpenProjects, checkout: OpenCheckout, *, everything: bool) -> list[str]:
    """Put to the judge whatever nobody has reviewed, or everything. Returns what stands in the way, if anything does."""
    judge = projects.judge
    if not judge.is_on:
        return []

    def ask() -> None:
        keys = {record.key for record in checkout.view.active.values()}
        unreviewed = keys - checkout.conflict_log.reviewed - checkout.view.reviews.reviewed
        judge.ask_about(checkout.conflict_log, keys if everything else unreviewed)

    await projects.store.run(ask)
    while judge.is_on:
        failures = await _failures_once_idle(projects.store, "judge")
        if failures is not None:
            return [f"{count:,} could not be judged yet: {error}" for error, count in failures.items()]
        await anyio.sleep(_POLL_SECONDS)
    return []


async def _failures_once_idle(store: Store, kind: queue.Kind) -> dict[str, int] | None:
    """Return how many items wait after each error, if nothing else is left in a queue. Otherwise return None."""

    def look() -> dict[str, int] | None:
        return None if queue.has_untried(store.db, kind) else queue.failures(store.db, kind)

    return await store.run(look)
