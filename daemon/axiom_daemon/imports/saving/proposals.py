"""Saving the proposals that instruction files give."""

import os

from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_daemon.capture import proposals
from axiom_daemon.imports.batch import ImportBatch, Position
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.secrets import without_secrets


def save_proposals(context: SaveContext) -> list[ImportedRecord]:
    """Bring the waiting proposals in line with the files read, and return the report's lines.

    A proposal that was approved or rejected is not made again. One that has left its file is withdrawn.
    """
    db = context.db
    project_id = context.project.id
    imported = _proposals_by_id(context.batch)
    states = proposals.states(db, project_id)
    waiting = {proposal.id: proposal for proposal in proposals.waiting(db, project_id)}
    decisions = context.project.views[context.root].decisions.values()
    recorded_titles = {record.decision.title.casefold() for record in decisions}
    report = []
    with db.transaction():
        for proposal, position in sorted(imported.values(), key=lambda pair: pair[1]):
            title = proposal.draft.title
            state = "recorded" if title.casefold() in recorded_titles else states.get(proposal.id)
            change = _change(proposal, state, waiting.get(proposal.id))
            if change != "unchanged" and not context.is_dry_run:
                proposals.withdraw(db, project_id, proposal.id)
                proposals.put(db, project_id, proposal, context.actor)
            kind = f"proposed {proposal.kind}"
            report.append(context.report_line(kind, proposal.id, title, state or "waiting", change, position))
        for proposal in waiting.values():
            if _source_file(proposal) in context.batch.proposals and proposal.id not in imported:
                report.append(_withdraw(context, proposal))
    return report


def _proposals_by_id(batch: ImportBatch) -> dict[str, tuple[Proposal, Position]]:
    by_id = {}
    for from_one_file in batch.proposals.values():
        # Reversed, so that a statement which a file repeats keeps its first line.
        for proposal, position in reversed(from_one_file):
            by_id[proposal.id] = proposal, position
    return by_id


def _change(proposal: Proposal, state: str | None, waiting: Proposal | None) -> Change:
    if not state:
        return "added"
    if waiting is None or _source_file(waiting) != _source_file(proposal):
        return "unchanged"
    return "unchanged" if waiting == without_secrets(proposal) else "updated"


def _withdraw(context: SaveContext, proposal: Proposal) -> ImportedRecord:
    if not context.is_dry_run:
        proposals.withdraw(context.db, context.project.id, proposal.id)
    position = Position(os.path.join(context.root, _source_file(proposal)))
    return context.report_line(
        f"proposed {proposal.kind}", proposal.id, proposal.draft.title, "", "withdrawn", position
    )


def _source_file(proposal: Proposal) -> str:
    """Return a proposal's origin without its line number."""
    return proposal.draft.origin.rpartition(":")[0]
