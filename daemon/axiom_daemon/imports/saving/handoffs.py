"""Saving imported handoffs."""

from msgspec.structs import replace

from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_client.protocol.sessions import Handoff
from axiom_daemon import clock
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.secrets import without_secrets
from axiom_daemon.store import handoffs


def save_handoffs(context: SaveContext) -> list[ImportedRecord]:
    """Store each new or changed handoff as one of the current branch, and return the report's lines."""
    report = []
    stored = {handoff.session: handoff for handoff in handoffs.recent(context.db, context.project.id, handoffs.ALL)}
    for imported, position in context.batch.handoffs:
        # A session has one handoff on the machine, and two clones of a project import the same sessions.
        session = imported.session if imported.session in stored else f"{imported.session}-{context.project.id}"
        branch = context.project.checkouts[context.root].branch
        started = imported.started or clock.now()
        handoff = without_secrets(replace(imported, session=session, branch=branch, started=started))
        change = _change(stored.get(session), handoff)
        if change != "unchanged" and not context.is_dry_run:
            handoffs.save(context.db, context.project.id, handoff)
        report.append(context.report_line("handoff", imported.session, imported.task, "", change, position))
    return report


def _change(old: Handoff | None, new: Handoff) -> Change:
    if old is None:
        return "added"
    if old.parts() == new.parts() and old.root == new.root:
        return "unchanged"
    return "updated"
