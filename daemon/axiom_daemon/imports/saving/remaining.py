"""Saving the rest of an import: conflicts, reviews, checks, rules, the soul, proposals, jobs and handoffs."""

from axiom_client.protocol.exchange import ImportedRecord
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.coordination.board import Board
from axiom_daemon.imports.batch import ImportBatch
from axiom_daemon.imports.saving.checks import save_checks
from axiom_daemon.imports.saving.conflicts import save_conflicts
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.imports.saving.handoffs import save_handoffs
from axiom_daemon.imports.saving.jobs import save_jobs
from axiom_daemon.imports.saving.links import save_links
from axiom_daemon.imports.saving.proposals import save_proposals
from axiom_daemon.imports.saving.reviews import save_reviews
from axiom_daemon.imports.saving.rules import save_rules
from axiom_daemon.imports.saving.soul import save_soul


def save_remaining_items(
    batch: ImportBatch,
    conflict_log: ConflictLog,
    board: Board,
    actor: Actor,
    local_ids: dict[str, str],
    *,
    is_dry_run: bool,
) -> list[ImportedRecord]:
    """Save all of a batch but its decisions and memories, and return the lines for the report.

    Call this on the store's thread, after the decisions are written. `local_ids` comes from `merging.local_ids_for`.
    A dry run returns the same lines and writes nothing.
    """
    context = SaveContext(batch, conflict_log.project, conflict_log.db, actor, is_dry_run=is_dry_run)
    return [
        *save_conflicts(context, conflict_log, local_ids),
        *save_reviews(context, local_ids),
        *save_checks(context, local_ids),
        *save_rules(context),
        *save_soul(context),
        *save_links(context),
        *save_proposals(context),
        *save_jobs(context, board),
        *save_handoffs(context),
    ]
