"""Saving the rest of an import: conflicts, rules, the soul, proposals, jobs and handoffs."""

from axiom_client.protocol.exchange import Taken
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.coordination.board import Board
from axiom_daemon.imports.batch import ImportBatch
from axiom_daemon.imports.saving.conflicts import save_conflicts
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.imports.saving.handoffs import save_handoffs
from axiom_daemon.imports.saving.jobs import save_jobs
from axiom_daemon.imports.saving.proposals import save_proposals
from axiom_daemon.imports.saving.rules import save_rules
from axiom_daemon.imports.saving.soul import save_soul


class Extras:
    """Everything in a batch but its decisions and memories, ready to be saved in a project."""

    def __init__(
        self, batch: ImportBatch, conflict_log: ConflictLog, board: Board, actor: Actor, *, is_dry: bool
    ) -> None:
        self._context = SaveContext(batch, conflict_log.project, conflict_log.db, actor, is_dry_run=is_dry)
        self._conflict_log = conflict_log
        self._board = board

    def take(self, local_ids: dict[str, str]) -> list[Taken]:
        """Save each item and return the lines for the report. A dry run returns the same lines and writes nothing.

        Call this on the store's thread, after the decisions are written. `local_ids` comes from `merging.same_records`.
        """
        return [
            *save_conflicts(self._context, self._conflict_log, local_ids),
            *save_rules(self._context),
            *save_soul(self._context),
            *save_proposals(self._context),
            *save_jobs(self._context, self._board),
            *save_handoffs(self._context),
        ]
