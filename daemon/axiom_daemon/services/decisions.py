"""Recording decisions, whoever asks."""

import contextlib

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.decision_requests import AddedDecision
from axiom_client.protocol.decisions import Draft
from axiom_daemon.actor import Actor
from axiom_daemon.decisions import recording
from axiom_daemon.decisions.ownership import Ownership
from axiom_daemon.enforcement import staleness
from axiom_daemon.projects.view import View
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.secrets import without_secrets
from axiom_daemon.services.descriptions import decision_fields
from axiom_daemon.sessions.session import Session
from axiom_daemon.store import had_files
from axiom_daemon.store.database import StoreError

_MOST_IN_A_HANDOFF = 20


async def add_decisions(
    projects: OpenProjects,
    sessions: LiveSessions,
    checkout: OpenCheckout,
    drafts: list[Draft],
    actor: Actor,
    labels: tuple[str, ...] = (),
) -> list[AddedDecision]:
    """Write the drafts as decisions, all or none, and run the conflict rules on them.

    `labels` name the drafts in an error, as by their lines in a file. The checkout comes from `enter_to_write`.
    """
    ownership = None
    if not actor.is_person and any(draft.supersedes for draft in drafts):
        ownership = await projects.ownership(checkout, actor)
    added = await projects.store.run(record_and_check, checkout, drafts, actor, labels, ownership)
    if session := sessions.table.get(actor.session):
        await _note_in_handoff(sessions, session, added)
    return added


async def _note_in_handoff(sessions: LiveSessions, session: Session, added: list[AddedDecision]) -> None:
    handoff = session.handoff
    titles = {decision.id: decision.title_with_scope(100) for decision in added[:_MOST_IN_A_HANDOFF] if decision.new}
    handoff.decisions = handoff.decisions | titles
    handoff.needs_no_reminder = True
    with contextlib.suppress(StoreError):  # The decision is saved, and the handoff will be with its next change.
        await sessions.save_handoff(session)


# The rest runs on the store's thread.


def record_and_check(
    checkout: OpenCheckout,
    drafts: list[Draft],
    actor: Actor,
    labels: tuple[str, ...] = (),
    ownership: Ownership | None = None,
) -> list[AddedDecision]:
    project = checkout.project
    results = recording.record(project, checkout.root, prepare_all(checkout.view, drafts, labels), actor, ownership)
    view = checkout.view
    checkout.finder.advance(view)
    new_records = [view.decisions[result.id] for result in results if result.is_new]
    had_files.add(project.db, project.id, staleness.with_existing_folder(checkout.root, new_records))
    return [
        AddedDecision(
            **decision_fields(checkout, view.decisions[result.id]),
            new=result.is_new,
            conflicts=checkout.conflict_log.open_conflicts(view, result.id),
            duplicates=checkout.conflict_log.duplicates(view, result.id),
            redacted=without_secrets(draft) is not draft,
        )
        for draft, result in zip(drafts, results, strict=True)
    ]


def prepare_all(view: View, drafts: list[Draft], labels: tuple[str, ...]) -> list[Draft]:
    """Validate the drafts and put them in their stored form. Raises AxiomError, with the label of the first bad one."""
    prepared = []
    for number, draft in enumerate(drafts):
        try:
            prepared.append(recording.prepare(view, draft))
        except AxiomError as error:
            if not labels:
                raise
            raise UsageError(f"{labels[number]}: {error}") from error
    return prepared
