"""A person's requests to check for conflicts and settle them."""

from collections import Counter

import anyio

from axiom_client.protocol.decisions import ConflictInfo, DecisionInfo
from axiom_client.protocol.memory import Check, CheckReport, ConflictList, ListConflicts, Resolve, Restore
from axiom_daemon.api.core import CHECKS_A_TURN, Core, Place
from axiom_daemon.api.decisions import fields_of
from axiom_daemon.api.routing import Call, route
from axiom_daemon.conflicts import settling
from axiom_daemon.projects import vanished
from axiom_daemon.store import queue
from axiom_daemon.worker.supervisor import WorkerFailed

_POLL_SECONDS = 0.05


async def _finish_rules(core: Core, place: Place) -> None:
    while not await core.store.run(lambda: place.checker.advance(place.view, CHECKS_A_TURN)):
        pass


async def _finish_index(core: Core, place: Place) -> list[str]:
    """Wait for the model and the queue. Returns what stands in their way, if anything does."""
    await core.store.run(queue.retry_now, core.db)
    core.worker.warm(retry=True)
    core.indexer.wake()
    while not core.worker.is_off:
        core.worker.warm()
        if core.worker.info.state == "unavailable":
            return [core.worker.info.detail]
        if core.worker.is_ready:
            try:
                await core.indexer.indexed(place.project.id, 60)
            except WorkerFailed as error:
                if core.worker.is_ready:
                    return [f"The index could not be opened: {error}."]
                continue
            failures = await core.store.run(queue.failures, core.db, "index")
            if await core.store.run(queue.length, core.db, "index") == sum(failures.values()):
                return [f"{count:,} could not be indexed: {error}." for error, count in failures.items()]
        await anyio.sleep(_POLL_SECONDS)
    return []


@route
async def check(call: Call, request: Check) -> CheckReport:
    core, place = call.core, await call.enter()
    if request.all:
        await core.store.run(place.checker.start_over)
    incomplete = await _finish_index(core, place)
    await _finish_rules(core, await call.enter())

    def report() -> CheckReport:
        view = place.view
        tally = Counter(place.ledger.how_checked(view, held) for held in view.active.values())
        stuck = list(filter(None, [*incomplete, core.store_problem]))
        return CheckReport(
            place.ledger.open_conflicts(view),
            core.problems(place),
            tally["reviewed"],
            tally["rules only"],
            tally["pending"],
            stuck,
        )

    return await core.store.run(report)


@route
async def listing(call: Call, request: ListConflicts) -> ConflictList:
    place = await call.enter()
    await _finish_rules(call.core, place)
    conflicts = await call.core.store.run(
        place.ledger.conflicts if request.all else place.ledger.open_conflicts, place.view
    )
    return ConflictList(conflicts, place.view.problems)


@route
async def resolve(call: Call, request: Resolve) -> ConflictInfo:
    place = await call.enter()

    def rule() -> ConflictInfo:
        conflict = place.ledger.find(place.view, request.id)
        winner = settling.side_of(conflict, request.keep or "") if request.outcome == "keep" else ""
        return settling.settle(place.ledger, place.root, conflict, request.outcome, winner, request.note, call.actor)

    settled = await call.core.store.run(rule)
    call.core.note_change()
    return settled


@route
async def restore(call: Call, request: Restore) -> list[DecisionInfo]:
    place = await call.enter()

    def bring_back() -> list[DecisionInfo]:
        gone = [each for each in vanished.ids(call.core.db, place.project.id) if not place.view.get(each)]
        ids = [
            settling.restore(place.project, place.root, each, call.actor)
            for each in ([request.id] if request.id else gone)
        ]
        place.checker.advance(place.view)
        return [DecisionInfo(**fields_of(place, place.view.held[each])) for each in ids]

    restored = await call.core.store.run(bring_back)
    call.core.note_change()
    return restored
