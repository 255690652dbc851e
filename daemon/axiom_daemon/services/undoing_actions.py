"""Putting back what the dashboard's actions changed. All of it runs on the store's thread."""

from collections.abc import Iterator, Sequence
from functools import partial

from axiom_client.errors import AxiomError
from axiom_client.protocol.audit import AuditEvent
from axiom_client.protocol.coordination import ChangeJob
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.browsing.checks import KEPT
from axiom_daemon.capture import proposals
from axiom_daemon.coordination.board import Board
from axiom_daemon.git import head
from axiom_daemon.journal import FileChange, Journal
from axiom_daemon.records import layout, writing
from axiom_daemon.runtime.projects import OpenCheckout
from axiom_daemon.sessions.steps import payload_of
from axiom_daemon.store.authorship import UNDONE


def undo(checkouts: Sequence[OpenCheckout], board: Board, journals: Sequence[Journal], actor: Actor) -> None:
    """Restore each file byte for byte, and take back what the events made so. Raises AxiomError.

    The first checkout is the caller's, to which the board belongs.
    """
    changes = _net_changes(journals)
    events = [event for journal in journals for event in journal.events]
    by_root = {checkout.root: checkout for checkout in checkouts}
    if obstacle := next(_obstacles(by_root, board, journals, changes), ""):
        raise AxiomError(f"Nothing was undone, because {obstacle}.")
    for checkout in checkouts:
        _restore_files(checkout, [change for change in changes if change.root == checkout.root], actor)
        _take_back(checkout, [event for event in events if event.project == checkout.project.id], actor)
    for event in reversed(events):
        _take_back_job(board, event, actor)


def _obstacles(
    checkouts: dict[str, OpenCheckout], board: Board, journals: Sequence[Journal], changes: list[FileChange]
) -> Iterator[str]:
    """Yield each reason why putting the files back would not put everything back."""
    for journal in journals:
        for root, branch in journal.branches.items():
            if root not in checkouts:
                yield f"that was done in {root}"
            elif head.branch(checkouts[root].location.git_dir) != branch:
                yield f"that was done on another branch, {branch or 'a detached one'}"
        for name in journal.refused_files:
            yield f"that would bring back an agent's refused change to {layout.shown(name)}"
        for event in journal.events:
            job = board.get(event.subject) if event.kind == "job.posted" else None
            if job and job.state in ("claimed", "done"):
                yield f"the job that it posted is {job.state}. Reopen the conflict instead"
    for change in changes:
        if writing.content_of(change.root, change.name) != change.after:
            yield f"{layout.shown(change.name)} has changed since"
    for checkout in checkouts.values():
        for name in _left_without_a_decision(checkout, changes):
            yield f"{layout.shown(name)} has been added to that decision since"


def _left_without_a_decision(checkout: OpenCheckout, changes: list[FileChange]) -> list[str]:
    """List the checks and waivers that would stay while their decision's file goes."""
    view = checkout.view
    going = {change.name for change in changes if change.root == checkout.root and change.before is None}
    decision_ids = {record.id for record in view.decisions.values() if record.name in going}
    names = [record.name for record in view.checks.values() if record.definition.decision in decision_ids]
    names += [record.name for record in view.waivers.values() if record.waiver.decision in decision_ids]
    return [name for name in names if name not in going]


def _net_changes(journals: Sequence[Journal]) -> list[FileChange]:
    by_file: dict[tuple[str, str], FileChange] = {}
    for journal in journals:
        for change in journal.files:
            first = by_file.get((change.root, change.name), change)
            by_file[change.root, change.name] = change._replace(before=first.before)
    # The file that keeps a worktree's records out of git stays, since other records may rely on it.
    return [change for change in by_file.values() if change.name != layout.IGNORE and change.before != change.after]


def _restore_files(checkout: OpenCheckout, changes: list[FileChange], actor: Actor) -> None:
    project = checkout.project
    root = checkout.root
    if texts := {change.name: change.before.decode() for change in changes if change.before is not None}:
        project.write(root, texts, actor, _no_event)
    made = [change.name for change in changes if change.before is None]
    records = project.checkouts[root].records
    if made_records := [records[name] for name in made if name in records]:
        project.delete(root, made_records, _no_event)
    if layout.RULES in made:
        project.reader.note_permitted([layout.RULES])
        writing.delete(root, layout.RULES)


def _no_event() -> None:
    """One event stands for the whole undoing."""


def _take_back(checkout: OpenCheckout, events: list[AuditEvent], actor: Actor) -> None:
    """Mark the events as undone, so that an approval among them no longer counts, and reopen their proposals."""
    if not events:
        return
    project = checkout.project
    with project.db.transaction():
        for event in events:
            if event.kind in proposals.ANSWERS:
                proposals.reopen(project.db, project.id, event.subject, actor)
    undone = [event.hash for event in events if event.actor == str(actor)]
    kept_checks = [key for event in events if event.kind == KEPT for key in payload_of(event)["checks"]]
    project.save_changed_records(partial(project.audit, UNDONE, actor, hashes=undone, checks=kept_checks))
    checkout.check_some()


def _take_back_job(board: Board, event: AuditEvent, actor: Actor) -> None:
    """Cancel a job that a ruling posted, or reopen one that it cancelled."""
    job = board.get(event.subject)
    if job and event.kind == "job.posted" and job.state not in ("done", "cancelled"):
        board.change(ChangeJob("cancel", job.id, outcome="The ruling was undone."), DAEMON)
    elif job and event.kind == "job.cancelled" and job.state == "cancelled":
        board.change(ChangeJob("release", job.id), actor)
