"""A person's requests to check for conflicts and settle them."""

import re

import anyio

from axiom_client.errors import UsageError
from axiom_client.protocol.coordination import Settled
from axiom_client.protocol.decision_requests import (
    Agenda,
    Check,
    CheckReport,
    ConflictList,
    Decide,
    GetAgenda,
    ListConflicts,
    Merge,
    Resolve,
    Restore,
)
from axiom_client.protocol.decisions import ConflictInfo, DecisionInfo
from axiom_daemon.api.core import CHECKS_A_TURN, Core, OpenCheckout
from axiom_daemon.api.decisions import fields_of
from axiom_daemon.api.jobs import follow_up
from axiom_daemon.api.lessons import info_of
from axiom_daemon.api.routing import Call, route
from axiom_daemon.capture import proposals
from axiom_daemon.conflicts import settling
from axiom_daemon.memory import keeping, recall
from axiom_daemon.store import queue
from axiom_daemon.worker.supervisor import WorkerFailed

_POLL_SECONDS = 0.05


async def finish_rules(core: Core, place: OpenCheckout) -> None:
    while not await core.store.run(lambda: place.checker.advance(place.view, CHECKS_A_TURN)):
        pass


async def _finish_index(core: Core, place: OpenCheckout) -> list[str]:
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


async def _finish_judging(core: Core, place: OpenCheckout, request: Check) -> list[str]:
    """Put to the judge whatever nobody has reviewed, or everything. Returns what stands in the way, if anything does."""
    conflict_log = place.conflict_log
    keys = {held.key for held in place.view.active.values()}
    await core.store.run(core.ask_judge, conflict_log, keys if request.all else keys - conflict_log.reviewed)
    while core.settings.values.judge != "off":
        failures = await core.store.run(queue.failures, core.db, "judge")
        if await core.store.run(queue.length, core.db, "judge") == sum(failures.values()):
            return [f"{count:,} could not be judged yet: {error}" for error, count in failures.items()]
        await anyio.sleep(_POLL_SECONDS)
    return []


@route
async def check(call: Call, request: Check) -> CheckReport:
    core, place = call.core, await call.enter()
    has_judge = core.settings.values.judge != "off"
    if request.model is not None and not (has_judge and re.fullmatch(r"\w\S*", request.model)):
        raise UsageError(
            "--model needs a model's name, and the judge on: `axiomctl config set judge api` (or `claude`)."
        )
    if request.all:
        await core.store.run(place.checker.start_over)
    core.judge_model = request.model
    try:
        incomplete = await _finish_index(core, place)
        await finish_rules(core, await call.enter())
        incomplete += await _finish_judging(core, place, request) if has_judge else []
    finally:
        core.judge_model = None

    def report() -> CheckReport:
        view, stuck = place.view, list(filter(None, [*incomplete, core.store_problem]))
        return CheckReport(
            place.conflict_log.open_conflicts(view), core.problems(place), place.conflict_log.tally(view), stuck
        )

    return await core.store.run(report)


@route
async def listing(call: Call, request: ListConflicts) -> ConflictList:
    place = await call.enter()
    await finish_rules(call.core, place)
    conflict_log, view = place.conflict_log, place.view
    conflicts = await call.core.store.run(conflict_log.conflicts if request.all else conflict_log.open_conflicts, view)
    return ConflictList(
        conflicts, [*view.problems, *place.checker.problems], await call.core.store.run(conflict_log.tally, view)
    )


@route
async def agenda(call: Call, request: GetAgenda) -> Agenda:
    place = await call.enter()
    await finish_rules(call.core, place)

    def gather() -> Agenda:
        view, states = place.view, ("open", "deferred") if request.deferred else ("open",)
        core = call.core
        groups = [owner.view.active_memories.values() for owner in (place, core.personal())]
        replacing = {new for _, new in view.replacements}
        proposed = (
            held for held in view.decisions.values() if view.status(held.id) == "proposed" and held.id not in replacing
        )
        return Agenda(
            [each for each in place.conflict_log.conflicts(view) if each.state in states],
            place.conflict_log.duplicates(view),
            [DecisionInfo(**fields_of(place, held)) for held in sorted(proposed, key=lambda held: held.age)],
            proposals.waiting(call.core.db, place.project.id),
            [
                (info_of(core, place, a), info_of(core, place, b))
                for each in groups
                for a, b in recall.look_alikes(each)
            ],
            [info_of(core, place, held) for each in groups for held in each if keeping.is_due(held.memory)],
        )

    return await call.core.store.run(gather)


@route
async def merge(call: Call, request: Merge) -> DecisionInfo:
    place = await call.enter()

    def work() -> DecisionInfo:
        pair = place.conflict_log.find(place.view, request.id)
        merged = settling.merge(place.conflict_log, place.root, pair, settling.side_of(pair, request.keep), call.actor)
        call.core.note_change()
        return DecisionInfo(**fields_of(place, place.view.find(merged)))

    return await call.core.store.run(work)


@route
async def decide(call: Call, request: Decide) -> DecisionInfo:
    place = await call.enter()

    def work() -> DecisionInfo:
        settling.set_status(place.project, place.root, place.view.find(request.id), request.status, call.actor)
        call.core.note_change()
        return DecisionInfo(**fields_of(place, place.view.find(request.id)))

    return await call.core.store.run(work)


@route
async def resolve(call: Call, request: Resolve) -> Settled:
    place = await call.enter()

    def rule() -> ConflictInfo:
        conflict = place.conflict_log.find(place.view, request.id)
        winner = settling.side_of(conflict, request.keep or "") if request.outcome == "keep" else ""
        return settling.settle(
            place.conflict_log, place.root, conflict, request.outcome, winner, request.note, call.actor
        )

    settled = await call.core.store.run(rule)
    call.core.note_change()
    return await follow_up(call, place, settled)


@route
async def restore(call: Call, request: Restore) -> list[DecisionInfo]:
    place = await call.enter()

    def bring_back() -> list[DecisionInfo]:
        project, root = place.project, place.root
        ids = (
            [settling.restore(project, root, request.id, call.actor)]
            if request.id
            else settling.restore_vanished(project, root, call.actor)
        )
        place.checker.advance(place.view)
        return [
            DecisionInfo(**fields_of(place, place.view.decisions[each])) for each in ids if each in place.view.decisions
        ]

    restored = await call.core.store.run(bring_back)
    call.core.note_change()
    return restored
