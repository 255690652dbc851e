"""Saving the proposals that instruction files give."""

import os

from msgspec.structs import replace

from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_daemon.capture import proposals
from axiom_daemon.imports.batch import ImportBatch, Position
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.secrets import without_secrets


def save_proposals(context: SaveContext) -> list[ImportedRecord]:
    """Bring the waiting proposals in line with the files read, and return the report's lines.

    A proposal that was approved or rejected is not made again, unless it was approved as a decision that this checkout
    lacks. One that has left its file, or is recorded, is withdrawn.
    """
    db = context.db
    project_id = context.project.id
    imported = _proposals_by_id(context.batch)
    states = proposals.states(db, project_id)
    waiting = {proposal.id: proposal for proposal in proposals.waiting(db, project_id)}
    view = context.project.views[context.root]
    recorded = {proposals.id_of(record.decision) for record in view.decisions.values()}
    report = []
    with db.transaction():
        for proposal, position in sorted(imported.values(), key=lambda pair: pair[1]):
            title = proposal.draft.title
            state = states.get(proposal.id)
            if proposal.id in recorded or view.has_rule(proposal.draft.stated_in):
                state = "recorded"
            elif state == "approved" and proposal.draft.stated_in:
                state = None
            change = _change(proposal, state, waiting.get(proposal.id))
            if not context.is_dry_run:
                _save(context, proposal, state, change, waiting.get(proposal.id))
            kind = f"proposed {proposal.kind}"
            report.append(context.report_line(kind, proposal.id, title, state or "waiting", change, position))
        for proposal in waiting.values():
            if proposal.id not in imported and _has_left_its_file(context, proposal):
                report.append(_withdraw(context, proposal))
    return report


def _save(
    context: SaveContext, proposal: Proposal, state: str | None, change: Change, waiting: Proposal | None
) -> None:
    db = context.db
    project_id = context.project.id
    if state == "recorded" and waiting:
        proposals.withdraw(db, project_id, proposal.id)
    elif change == "added":
        proposals.forget(db, project_id, proposal.id)
        proposals.put(db, project_id, proposal, context.actor)
    elif change == "updated" and waiting:
        proposals.update(db, project_id, _with_answers_of(waiting, proposal))


def _with_answers_of(waiting: Proposal, proposal: Proposal) -> Proposal:
    """Return a proposal as it has just been read, with what a person has edited and an agent has said of it."""
    if waiting.is_edited:
        draft = replace(waiting.draft, origin=proposal.draft.origin, stated_in=proposal.draft.stated_in)
        proposal = replace(proposal, draft=draft, checks=waiting.checks, is_edited=True)
    return without_secrets(replace(proposal, skipped=waiting.skipped, skipped_in=waiting.skipped_in))


def _proposals_by_id(batch: ImportBatch) -> dict[str, tuple[Proposal, Position]]:
    by_id: dict[str, tuple[Proposal, Position]] = {}
    for from_one_file in batch.proposals.values():
        for proposal, position in from_one_file:
            by_id.setdefault(proposal.id, (proposal, position))
    return by_id


def _change(proposal: Proposal, state: str | None, waiting: Proposal | None) -> Change:
    if not state:
        return "added"
    if waiting is None or state == "recorded":
        return "unchanged"
    return "unchanged" if waiting == _with_answers_of(waiting, proposal) else "updated"


def _withdraw(context: SaveContext, proposal: Proposal) -> ImportedRecord:
    if not context.is_dry_run:
        proposals.withdraw(context.db, context.project.id, proposal.id)
    position = Position(os.path.join(context.root, proposal.source))
    return context.report_line(
        f"proposed {proposal.kind}", proposal.id, proposal.draft.title, "", "withdrawn", position
    )


def _has_left_its_file(context: SaveContext, proposal: Proposal) -> bool:
    if (proposal.is_edited or proposal.skipped) and len(context.project.checkouts) > 1:
        return False  # Another checkout's file may have it, and reading that again would not bring the answer back.
    if proposal.source in context.batch.proposals:
        return True
    return bool(proposal.draft.stated_in) and not os.path.lexists(f"{context.root}/{proposal.source}")
