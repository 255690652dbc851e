"""One import: reading other tools' records, recording them, and finding what they disagree with."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from axiom_client.errors import AxiomError
from axiom_client.protocol.exchange import Disagreements, ImportedRecord, ImportReport, Progress
from axiom_daemon.actor import Actor
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.imports import merging, pack_records, sources
from axiom_daemon.imports.batch import ImportBatch
from axiom_daemon.imports.saving.remaining import save_remaining_items
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services import disagreements

# Other requests get their turn on the store's thread between two parts.
_RECORDS_A_PART = 200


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

    async def read_and_record(self, cwd: str, paths: Iterable[str], *, makes_links: bool) -> None:
        """Read the sources at these paths, and write what they hold. Raises AxiomError if they hold nothing."""
        checkout = self._checkout
        batch = await in_pool(
            sources.read, checkout.root, [os.path.join(cwd, path) for path in paths], self._report_progress
        )
        if not batch.sources:
            raise AxiomError(
                f"Nothing in {', '.join(paths)} can be imported. `axiomctl import --help` lists the formats."
            )
        batch.makes_links = makes_links
        await self.record(batch)

    async def add(self, batch: ImportBatch) -> None:
        """Write a batch's decisions under their own ids, so that none can be taken for a decision that is here."""
        writes = merging.decision_writes(batch, self._checkout.project, {})
        await self._write_all(self._checkout, writes, len(batch.decisions))

    async def record(self, batch: ImportBatch) -> None:
        """Write all that a batch holds. Raises AxiomError."""
        checkout = self._checkout
        self._batch = batch
        personal = await self._projects.personal()
        await self._projects.open(checkout.location)  # Reading may have taken a while.
        await in_pool(pack_records.leave_out, batch, checkout.view)
        await in_pool(merging.settle_links, batch, checkout.location, checkout.view.decisions)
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
        found = Disagreements()
        if not self._is_dry_run:
            self._report_progress(Progress("Checking"))
            ids = {line.id for line in self._imported}
            found = await disagreements.find(self._projects, enforcer, self._checkout, ids)
        return ImportReport(
            self._is_dry_run,
            batch.sources,
            self._imported,
            batch.skipped,
            batch.warnings,
            batch.unreadable,
            found,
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
            owner.project.write(owner.root, files, self._actor, log)
        return part
