"""One import: reading other tools' records, recording them, and finding what they disagree with."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.exchange import BreachedRecord, Disagreements, ImportedRecord, ImportReport, Progress
from axiom_client.text import counted
from axiom_daemon.actor import Actor
from axiom_daemon.capture import proposals
from axiom_daemon.checks import tree
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.imports import merging, sources
from axiom_daemon.imports.batch import ImportBatch
from axiom_daemon.imports.saving.remaining import save_remaining_items
from axiom_daemon.projects.record import DecisionRecord, decision_record
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions

# Other requests get their turn on the store's thread between two parts.
_RECORDS_A_PART = 200
_CODE_SECONDS = 20.0


class _Comparison(NamedTuple):
    disagreements: Disagreements
    imported: dict[str, DecisionRecord]
    """By id, the imported decisions that are active or proposed."""


class ImportRun:
    def __init__(
        self,
        projects: OpenProjects,
        sessions: LiveSessions,
        checkout: OpenCheckout,
        actor: Actor,
        report_progress: Callable[[Progress], None],
        *,
        is_dry_run: bool,
    ) -> None:
        self._projects = projects
        self._sessions = sessions
        self._checkout = checkout
        self._actor = actor
        self._report_progress = report_progress
        self._is_dry_run = is_dry_run
        self._batch: ImportBatch | None = None
        self._imported: list[ImportedRecord] = []

    async def read_and_record(self, cwd: str, paths: Iterable[str]) -> None:
        """Read the sources at these paths, and write what they hold. Raises AxiomError if they hold nothing."""
        checkout = self._checkout
        batch = await in_pool(
            sources.read, checkout.root, [os.path.join(cwd, path) for path in paths], self._report_progress
        )
        if not batch.sources:
            raise AxiomError(
                f"Nothing in {', '.join(paths)} can be imported. `axiomctl import --help` lists the formats."
            )
        self._batch = batch
        personal = await self._projects.personal()
        await self._projects.open(checkout.location)  # Reading may have taken a while.
        local_ids = await in_pool(merging.local_ids_for, batch, checkout.view.decisions)

        total = len(batch.decisions) + len(batch.memories)
        await self._write_all(checkout, merging.decision_writes(batch, checkout.project, local_ids), total)
        await self._write_all(
            checkout, merging.memory_writes(batch, checkout.project, checkout.root, private=False), total
        )
        await self._write_all(
            personal, merging.memory_writes(batch, personal.project, personal.root, private=True), total
        )
        board = self._sessions.board(checkout.location)
        self._imported += await self._projects.store.run(
            save_remaining_items,
            batch,
            checkout.conflict_log,
            board,
            self._actor,
            local_ids,
            is_dry_run=self._is_dry_run,
        )

    async def report(self, enforcer: Enforcer) -> ImportReport:
        """Say what was imported, and where it is at odds with other decisions or with the code."""
        batch = self._batch
        assert batch is not None
        disagreements = Disagreements()
        if not self._is_dry_run:
            self._report_progress(Progress("Checking"))
            await self._projects.finish_checking(self._checkout)
            ids = {line.id for line in self._imported}
            comparison = await self._projects.store.run(_compare_decisions, self._checkout, ids)
            disagreements = await in_pool(_with_breaches, enforcer, self._checkout, comparison)
        return ImportReport(
            self._is_dry_run,
            batch.sources,
            self._imported,
            batch.skipped,
            batch.warnings,
            batch.unreadable,
            disagreements,
        )

    async def _write_all(self, owner: OpenCheckout, writes: Iterator[merging.RecordWrite], total: int) -> None:
        while part := await self._projects.store.run(self._write_part, owner, writes):
            self._imported += part
            self._report_progress(Progress("Recording", len(self._imported), total))

    def _write_part(self, owner: OpenCheckout, writes: Iterator[merging.RecordWrite]) -> list[ImportedRecord]:
        """Write the next few records, and return them. Runs on the store's thread."""
        files: dict[str, str] = {}
        part = []
        for write in islice(writes, _RECORDS_A_PART):
            files.update(write.files)
            part.append(write.report_line)

        def log() -> None:
            for line in part:
                if line.change != "unchanged":
                    kind = f"{line.kind.split()[-1]}.imported"
                    owner.project.audit(
                        kind, self._actor, line.id, title=line.title, status=line.status, change=line.change
                    )

        if files and not self._is_dry_run:
            owner.project.write(owner.root, files, log)
        return part


def _compare_decisions(checkout: OpenCheckout, ids: set[str]) -> _Comparison:
    """Find the conflicts of the imported decisions, and those that imported proposals would have if approved."""
    view = checkout.view
    rules = checkout.finder.rules
    proposed = {}
    for proposal in proposals.waiting(checkout.project.db, checkout.project.id):
        if proposal.kind == "decision":
            record = decision_record(Decision(**asdict(proposal.draft), id=proposal.id), "", "")
            proposed[record.key] = record
            rules.learn(record)

    among = view.live | proposed
    clashes = {}
    for record in proposed.values():
        for flag in rules.flags(record, among):
            pair = frozenset((record.id, flag.other.id))
            if flag.kind != DUPLICATE and pair & ids:
                clashes[pair] = f"{_named(record)} against {_named(flag.other)}. {flag.reason}"
    conflicts = [conflict for conflict in checkout.conflict_log.open_conflicts(view) if ids & {conflict.a, conflict.b}]
    imported = {record.id: record for record in (*view.active.values(), *proposed.values()) if record.id in ids}
    return _Comparison(Disagreements(conflicts, list(clashes.values())), imported)


def _named(record: DecisionRecord) -> str:
    return f"“{record.decision.title_with_scope(100)}” ({record.decision.origin or record.id})"


def _with_breaches(enforcer: Enforcer, checkout: OpenCheckout, comparison: _Comparison) -> Disagreements:
    """Add the code that breaks an imported decision, with the most widespread first. Runs in the pool."""
    check_set = enforcer.checks_of(checkout.project.snapshot, checkout.root, comparison.imported.values())
    try:
        result = tree.check_tree(check_set, checkout.location, _CODE_SECONDS)
    except AxiomError as error:
        return replace(comparison.disagreements, caveat=str(error))

    paths_by_check: dict[tuple[str, str], dict[str, None]] = {}
    for breach in result.breaches:
        paths_by_check.setdefault((breach.check.decision, breach.check.label.partition(" ")[2]), {})[breach.path] = None
    code = []
    for (decision_id, name), paths in paths_by_check.items():
        decision = comparison.imported[decision_id].decision
        code.append(BreachedRecord(decision_id, decision.origin, decision.title_with_scope(70), name, list(paths)))
    code.sort(key=lambda breached: len(breached.files), reverse=True)

    caveat = ""
    if not result.is_complete:
        caveat = "Only part of the code was checked in the time; `axiomctl drift` reads it all."
    elif result.unchecked:
        caveat = f"{counted(len(result.unchecked), 'file')} could not be checked; `axiomctl drift` says why."
    return replace(comparison.disagreements, code=code, caveat=caveat)
