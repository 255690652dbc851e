"""Ruling on a conflict, and bringing a decision back."""

from typing import get_args

from msgspec.structs import astuple, replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.decisions import ConflictInfo, Draft, Enforcement, Forbids, Outcome, Status
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.decisions.recording import marked, prepare, record
from axiom_daemon.projects import revisions, vanished
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View, loser_status
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import frontmatter, ids
from axiom_daemon.records import ruling as ruling_file
from axiom_daemon.records.ruling import Ruling, conflict_id
from axiom_daemon.secrets import without_secrets
from axiom_daemon.store import audit

_MAX_NOTE_CHARACTERS = 10_000


def side_of(conflict: ConflictInfo, prefix: str) -> str:
    listing = f"Conflict {conflict.id} is between {conflict.a} and {conflict.b}; name one of those."
    return ids.complete(prefix, (conflict.a, conflict.b), "side", listing)


def settle(
    conflict_log: ConflictLog, root: str, conflict: ConflictInfo, outcome: Outcome, winner: str, note: str, actor: Actor
) -> ConflictInfo:
    """Write a ruling in the checkout `root`, and mark the files there that it changes. The caller has checked who may."""
    project, view = conflict_log.project, conflict_log.project.views[root]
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
    for side in (side for side in (a, b) if side.id in view.decisions):
        # Whatever the last ruling did to a side is taken back first.
        had_lost = previous is not None and previous.outcome == "keep" and side.id == previous.loser
        is_consented = side.decision.status == "proposed" and (outcome == "dismiss" or winner == side.id)
        if had_lost or is_consented or side.id in view.active:
            marks |= marked(project, root, side, "active")
        elif side.id == winner and view.lost_to(side.id) not in (a.id, b.id):
            raise AxiomError(f"{side.id} is {view.status(side.id)}. Run `axiomctl restore {side.id}` first.")
    if outcome == "keep":
        kept, lost = (a, b) if winner == a.id else (b, a)
        marks.pop(lost.name, None)
        if kept.id in view.decisions:
            marks |= marked(project, root, kept, "active")
        if kept.id in view.decisions or not actor.is_person:
            marks |= marked(project, root, lost, loser_status(lost, kept))
    ruling = _ruling(
        project,
        view,
        (a, b),
        outcome,
        actor,
        winner=winner,
        kind=conflict.kind,
        reason=conflict.reason,
        note=note.strip(),
    )

    def log() -> None:
        audit.record(
            project.db, project.id, "conflict.ruled", actor, conflict.id, outcome=outcome, winner=winner, note=note
        )

    # The ruling goes first: it is in force by itself, should the daemon die before the marks are written.
    project.write(root, {ruling_file.file_name(ruling): ruling_file.render(ruling)} | marks, log)
    return conflict_log.find(project.views[root], conflict.id)


def restore(project: Project, root: str, prefix: str, actor: Actor) -> str:
    """Put a decision back in force, whether it lost, was retired or its file is gone. Returns its id."""
    view = project.views[root]
    listing = "`axiomctl decisions --all` lists those that are here."
    decision_id = ids.complete(
        prefix, {key.partition(":")[0] for key in revisions.keys(project.db, project.id)}, "decision", listing
    )
    if decision_id in view.active:
        return decision_id
    last, text, _ = next(revisions.versions(project.db, project.id, decision_id))
    held = view.decisions.get(decision_id) or last
    assert isinstance(held, DecisionRecord)
    files = {}
    for winner in view.decisions.values():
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
        files[held.name] = (
            text if held.decision.status == "active" else frontmatter.with_field(text, "status", "active")
        )
    project.write(root, files, lambda: audit.record(project.db, project.id, "decision.restored", actor, decision_id))
    return decision_id


def restore_vanished(project: Project, root: str, actor: Actor) -> list[str]:
    """Write back, as they were, the uncommitted records that disappeared. Returns their ids."""
    gone = vanished.ids(project.db, project.id, project.views[root])
    latest = (next(revisions.versions(project.db, project.id, each)) for each in gone)
    if files := {record.name: text for record, text, _ in latest}:
        project.write(root, files, lambda: audit.record(project.db, project.id, "records.restored", actor, ids=gone))
    return gone


def set_status(project: Project, root: str, held: DecisionRecord, status: Status, actor: Actor) -> None:
    """Approve, reject or retire a decision. The caller has checked who may."""
    if held.name not in project.checkouts[root].records:
        raise AxiomError(f"{held.id} belongs to another checkout. Run this there.")
    # Approving one that is in force changes no file, but makes it a standing decision.
    fields = {"title": held.decision.title, "status": status}
    files = marked(project, root, held, status)
    project.write(
        root, files, lambda: audit.record(project.db, project.id, "decision.status", actor, held.id, **fields)
    )


def merge(conflict_log: ConflictLog, root: str, pair: ConflictInfo, keep: str, actor: Actor) -> str:
    """Make one decision of two, losing nothing that either says. Returns its id."""
    view = conflict_log.project.views[root]
    kept, other = (view.find(each).decision for each in ((pair.a, pair.b) if keep == pair.a else (pair.b, pair.a)))
    says_more = other.rationale not in kept.rationale
    union = Draft(
        title=kept.title,
        rationale=f"{kept.rationale}\n\n{other.rationale}" if says_more else kept.rationale,
        alternatives=kept.alternatives + other.alternatives,
        constraints=kept.constraints + other.constraints,
        paths=kept.paths + other.paths if kept.paths and other.paths else (),
        type=kept.type,
        enforcement=min(kept.enforcement, other.enforcement, key=get_args(Enforcement).index),
        confidence=kept.confidence,
        supersedes=kept.supersedes,
        forbids=Forbids(
            *(tuple(dict.fromkeys(x + y)) for x, y in zip(astuple(kept.forbids), astuple(other.forbids), strict=True))
        ),
    )
    if decision_file.revision_of(decision_file.tidy(union)) == decision_file.revision_of(kept):
        settle(conflict_log, root, pair, "keep", kept.id, "Merged.", actor)
        return kept.id
    return record(conflict_log.project, root, [prepare(view, replace(union, supersedes=(pair.a, pair.b)))], actor)[0][0]


def _ruling(
    project: Project,
    view: View,
    sides: tuple[DecisionRecord, DecisionRecord],
    outcome: Outcome,
    actor: Actor,
    *,
    reason: str,
    kind: str = "",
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
        kind=kind,
        reason=reason,
        created=clock.now(),
        author=project.checkouts[view.root].author,
        agent="" if actor.is_person else str(actor),
        note=note,
    )
    return without_secrets(ruling)
