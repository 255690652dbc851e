"""Requests to import and export."""

import contextlib
import importlib
import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import anyio.to_thread
import msgspec
from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Decision, Problem
from axiom_client.protocol.exchange import (
    Breached,
    Bundle,
    Disagreements,
    FindSources,
    GetBundle,
    GetProgress,
    Import,
    ImportReport,
    OpenFinding,
    Progress,
    Source,
    Taken,
)
from axiom_client.text import one_line
from axiom_daemon.api.conflicts import finish_rules
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.api.routing import Call, route
from axiom_daemon.capture import proposals
from axiom_daemon.checks import tree
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.guard import authoring
from axiom_daemon.projects.record import DecisionRecord, RulingRecord, decision_record
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.secrets import redact
from axiom_daemon.store import audit

if TYPE_CHECKING:
    from axiom_daemon.imports.merging import Write

# Other requests get their turn between two batches.
_BATCH_RECORDS = 200
_CODE_SECONDS = 20.0


async def _load_readers() -> None:
    """Most daemons never import anything, so they do not hold these modules."""
    await anyio.to_thread.run_sync(importlib.import_module, "axiom_daemon.imports.sources")


@route
async def find_sources(call: Call, request: FindSources) -> list[Source]:
    await _load_readers()
    from axiom_daemon.imports import sources

    return await anyio.to_thread.run_sync(sources.find, call.core.registry.location_for(call.cwd).root)


@route
async def progress(call: Call, request: GetProgress) -> Progress | None:
    return call.core.progress.get(call.location.root)


@route
async def bring_in(call: Call, request: Import) -> ImportReport:
    await _load_readers()
    from axiom_daemon.imports import extras, merging, sources

    core, place = call.core, await call.enter()
    with core.reporting(place.root) as report:
        async with core.importing:
            haul = await anyio.to_thread.run_sync(
                sources.read, place.root, [os.path.join(call.cwd, e) for e in request.paths], report
            )
            if not haul.sources:
                raise AxiomError(
                    f"Nothing in {', '.join(request.paths)} can be imported. `axiomctl import --help` lists the formats."
                )
            personal, taken = await core.store.run(core.personal), list[Taken]()
            same = await anyio.to_thread.run_sync(merging.same_records, haul, (await call.enter()).view.decisions)
            for owner, writes in (
                (place, merging.decisions(haul, place.project, same)),
                (place, merging.memories(haul, place.project, place.root, private=False)),
                (personal, merging.memories(haul, personal.project, personal.root, private=True)),
            ):
                while batch := await core.store.run(
                    _write, call, owner, islice(writes, _BATCH_RECORDS), request.dry_run
                ):
                    taken += batch
                    report(Progress("Recording", len(taken), len(haul.decisions) + len(haul.memories)))
            rest = extras.Extras(
                haul, place.conflict_log, core.board(place.location), call.actor, is_dry=request.dry_run
            )
            taken += await core.store.run(rest.take, same)
        core.note_change()
        report(Progress("Checking"))
        found = Disagreements() if request.dry_run else await _disagreements(core, place, {each.id for each in taken})
    return ImportReport(request.dry_run, haul.sources, taken, haul.skipped, haul.warnings, haul.unreadable, found)


def _write(call: Call, owner: OpenCheckout, writes: Iterable["Write"], is_dry: bool) -> list[Taken]:
    batch = list(writes)

    def log() -> None:
        for each in (write.taken for write in batch if write.taken.change != "unchanged"):
            fields = {"title": each.title, "status": each.status, "change": each.change}
            audit.record(
                call.core.db, owner.project.id, f"{each.kind.split()[-1]}.imported", call.actor, each.id, **fields
            )

    if not is_dry and (files := {name: text for write in batch for name, text in write.files.items()}):
        owner.project.write(owner.root, files, log)
    return [write.taken for write in batch]


def _named(held: DecisionRecord) -> str:
    return f"“{one_line(held.decision.title, 100)}” ({held.decision.origin or held.id})"


async def _disagreements(core: Core, place: OpenCheckout, ids: set[str]) -> Disagreements:
    """Where these records and proposals are at odds with any other, or with the code."""
    await finish_rules(core, place)

    def compare() -> tuple[Disagreements, dict[str, DecisionRecord], CheckSet]:
        view, rules, waiting = place.view, place.checker.rules, proposals.waiting(core.db, place.project.id)
        drafts = (Decision(**asdict(each.draft), id=each.id) for each in waiting if each.kind == "decision")
        proposed = {held.key: held for held in (decision_record(each, "", "") for each in drafts)}
        ours = {held.id: held for held in (*view.active.values(), *proposed.values()) if held.id in ids}
        for held in proposed.values():
            rules.learn(held)
        among = view.live | proposed
        clashes = {
            frozenset((held.id, flag.other.id)): f"{_named(held)} against {_named(flag.other)}. {flag.reason}"
            for held in proposed.values()
            for flag in rules.flags(held, among)
            if flag.kind != DUPLICATE and ids & {held.id, flag.other.id}
        }
        conflicts = [each for each in place.conflict_log.open_conflicts(view) if ids & {each.a, each.b}]
        return (
            Disagreements(conflicts, list(clashes.values())),
            ours,
            place.deriver.check_set(view, rules, [], ours.values()),
        )

    found, ours, check_set = await core.store.run(compare)
    files: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)

    def search() -> str:
        try:
            result = tree.check_tree(check_set, place.location, _CODE_SECONDS)
        except AxiomError as error:
            return str(error)
        for breach in result.breaches:
            files[breach.check.decision, breach.check.name][breach.path] = None
        if not result.is_complete:
            return "Only part of the code was checked in the time; `axiomctl drift` reads it all."
        return ""

    caveat = await anyio.to_thread.run_sync(search)
    code = [
        Breached(key, ours[key].decision.origin, ours[key].decision.title, what, list(paths))
        for (key, what), paths in files.items()
    ]
    return replace(found, code=sorted(code, key=lambda each: -len(each.files)), caveat=caveat)


@route
async def bundle(call: Call, request: GetBundle) -> tuple[Bundle, list[Problem]]:
    core, place = call.core, await call.enter()
    await finish_rules(core, place)
    scan = await anyio.to_thread.run_sync(core.scans.of, place.location)

    def gather() -> tuple[Bundle, list[Problem]]:
        view, rules = place.view, ""
        with contextlib.suppress(Unreadable):  # It is among the problems.
            rules = redact(authoring.current_rules(place.location))
        records = place.project.checkouts[place.root].records.values()
        rulings = {
            each.id: each
            for each in (*(e.ruling for e in records if isinstance(e, RulingRecord)), *view.rulings.values())
            if not each.is_disputed
        }
        made = Bundle(
            axiom_export=1,
            project=os.path.basename(place.project.path),
            decisions=[
                replace(held.decision, status=view.status(held.id))
                for held in sorted(view.decisions.values(), key=lambda held: held.age)
            ],
            rulings=[msgspec.to_builtins(each) for each in rulings.values()],
            open_conflicts=[
                OpenFinding(e.a, e.b, e.reason) for e in place.conflict_log.open_conflicts(view) if not e.elsewhere
            ],
            memories=[held.memory for held in view.memories.values()],
            soul=view.soul,
            rules=rules,
            facts=scan.summary(),
        )
        return made, core.problems(place)

    return await core.store.run(gather)
