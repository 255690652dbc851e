"""Ruling on a conflict, and bringing a decision back."""

from msgspec.structs import replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.decisions import ConflictInfo
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.ledger import Ledger
from axiom_daemon.decisions.recording import marked
from axiom_daemon.projects import revisions
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.revisions import Held
from axiom_daemon.projects.view import View, loser_status
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import ids
from axiom_daemon.records import ruling as ruling_file
from axiom_daemon.records.ruling import Outcome, Ruling, conflict_id
from axiom_daemon.secrets import without_secrets
from axiom_daemon.store import audit

_MAX_NOTE_CHARACTERS = 10_000


def side_of(conflict: ConflictInfo, prefix: str) -> str:
    listing = f"Conflict {conflict.id} is between {conflict.a} and {conflict.b}; name one of those."
    return ids.complete(prefix, (conflict.a, conflict.b), "side", listing)


def settle(
    ledger: Ledger, root: str, conflict: ConflictInfo, outcome: Outcome, winner: str, note: str, actor: Actor
) -> ConflictInfo:
    """Write a ruling in the checkout `root`, and mark the files there that it changes. The caller has checked who may."""
    project, view = ledger.project, ledger.project.views[root]
    if len(note) > _MAX_NOTE_CHARACTERS:
        raise UsageError(f"The note is over {_MAX_NOTE_CHARACTERS:,} characters. Shorten it.")
    previous = view.rulings.get(conflict.id)
    if outcome == "undo" and conflict.state in ("open", "moot"):
        raise AxiomError(f"Conflict {conflict.id} is {conflict.state}, so there is no ruling to undo.")
    is_repeat = previous and (previous.outcome, previous.winner) == (outcome, winner) and note in ("", previous.note)
    if is_repeat and conflict.state != "open":
        return conflict
    a, b = view.find(conflict.a), view.find(conflict.b)
    marks: dict[str, str] = {}
    if previous and previous.outcome == "keep" and previous.loser in view.held:
        marks |= marked(project, root, view.held[previous.loser], "active")
    if outcome == "keep":
        kept, lost = (a, b) if winner == a.id else (b, a)
        marks.pop(lost.name, None)
        if kept.id in view.held:
            if view.status(kept.id) not in ("active", "proposed") and view.lost_to(kept.id) != lost.id:
                raise AxiomError(f"{kept.id} is {view.status(kept.id)}. Run `axiomctl restore {kept.id}` first.")
            marks |= marked(project, root, kept, "active") | marked(project, root, lost, loser_status(lost, kept))
    elif outcome == "dismiss":
        for side in (side for side in (a, b) if side.decision.status == "proposed"):
            marks |= marked(project, root, side, "active")
    ruling = _ruling(project, view, (a, b), outcome, actor, winner=winner, reason=conflict.reason, note=note.strip())

    def log() -> None:
        audit.record(
            project.db, project.id, "conflict.ruled", actor, conflict.id, outcome=outcome, winner=winner, note=note
        )

    # The ruling goes first: it is in force by itself, should the daemon die before the marks are written.
    project.write(root, {ruling_file.file_name(ruling): ruling_file.render(ruling)} | marks, log)
    return ledger.find(project.views[root], conflict.id)


def restore(project: Project, root: str, prefix: str, actor: Actor) -> str:
    """Put a decision back in force, whether it lost, was retired or its file is gone. Returns its id."""
    view = project.views[root]
    listing = "`axiomctl decisions --all` lists those that are here."
    decision_id = ids.complete(prefix, revisions.decision_ids(project.db, project.id), "decision", listing)
    if decision_id in view.active:
        return decision_id
    held = view.held.get(decision_id) or revisions.last_seen(project.db, project.id, decision_id)
    assert held is not None
    files = {}
    for winner in view.held.values():
        ruling = view.rulings.get(conflict_id(decision_id, winner.id)) if view.rulings else None
        is_replaced = decision_id in winner.decision.supersedes and view.status(winner.id) not in (
            "proposed",
            "rejected",
        )
        if ruling.outcome == "keep" and ruling.winner == winner.id if ruling else is_replaced:
            reason = ruling.reason if ruling else f"{winner.id} had replaced {decision_id}, which was then restored."
            undoing = _ruling(project, view, (held, winner), "undo", actor, reason=reason)
            files[ruling_file.file_name(undoing)] = ruling_file.render(undoing)
    if held.name in project.checkouts[root].records:
        files |= marked(project, root, held, "active")
    else:
        files[held.name] = decision_file.render(replace(held.decision, status="active"))
    project.write(root, files, lambda: audit.record(project.db, project.id, "decision.restored", actor, decision_id))
    return decision_id


def _ruling(
    project: Project,
    view: View,
    sides: tuple[Held, Held],
    outcome: Outcome,
    actor: Actor,
    *,
    reason: str,
    winner: str = "",
    note: str = "",
) -> Ruling:
    a, b = sorted(sides, key=lambda held: held.age)
    previous = view.rulings.get(conflict_id(a.id, b.id))
    ruling = Ruling(
        id=ids.random_id(),
        outcome=outcome,
        winner=winner,
        a=a.id,
        a_revision=a.revision,
        b=b.id,
        b_revision=b.revision,
        round=previous.round + 1 if previous else 1,
        reason=reason,
        created=clock.now(),
        author=project.checkouts[view.root].author,
        agent="" if actor.is_person else str(actor),
        note=note,
    )
    return without_secrets(ruling)
