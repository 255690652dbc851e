"""Ruling on a conflict, and merging duplicates. All of it runs on the store's thread."""

from typing import get_args

from msgspec.structs import astuple, replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.decisions import ConflictInfo, Decision, Draft, Enforcement, Forbids, Outcome
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.decisions import recording
from axiom_daemon.projects import editing
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord, by_age
from axiom_daemon.projects.view import loser_status
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import ids, pack
from axiom_daemon.records import ruling as ruling_file
from axiom_daemon.records.narrowing import includes
from axiom_daemon.records.ruling import Ruling, conflict_id
from axiom_daemon.secrets import without_secrets

_MAX_NOTE_CHARACTERS = 10_000


def side_of(conflict: ConflictInfo, prefix: str) -> str:
    """Return the id of the conflict's side that starts with `prefix`. Raises AxiomError."""
    listing = f"Conflict {conflict.id} is between {conflict.a} and {conflict.b}; name one of those."
    return ids.complete(prefix, (conflict.a, conflict.b), "side", listing)


def settle(
    conflict_log: ConflictLog,
    root: str,
    conflict: ConflictInfo,
    outcome: Outcome,
    winner: str,
    note: str,
    actor: Actor,
    restored: DecisionRecord | None = None,
) -> ConflictInfo:
    """Write a ruling in a checkout, and mark the files there that it changes. The caller has checked that the actor may.

    `restored` is a side with the words that it had before the last ruling. Raises AxiomError if a pack's decision would lose.
    """
    has_ruling = conflict.state not in ("open", "moot") or conflict.amended or conflict.exception or restored
    if outcome == "undo" and not has_ruling:
        raise AxiomError(f"Conflict {conflict.id} is {conflict.state}, so there is no ruling to undo.")
    project = conflict_log.project
    ruling = replace(ruling_on(project, root, conflict, outcome, note, actor), winner=winner)
    if outcome == "keep":
        pack.refuse_change(project.views[root].find(ruling.loser).name, ruling.loser)
    if restored:
        ruling = at_revision(ruling, restored)
    return put_in_force(conflict_log, root, conflict, ruling, actor, restored)


def at_revision(ruling: Ruling, side: DecisionRecord) -> Ruling:
    """Return the ruling as one on this revision of a side."""
    if side.id == ruling.a:
        return replace(ruling, a_revision=side.revision)
    return replace(ruling, b_revision=side.revision)


def clear(conflict_log: ConflictLog, root: str, conflict: ConflictInfo, reason: str, agent: Actor) -> ConflictInfo:
    """Set a rule's flag aside as false, until a person answers. The caller has checked that the agent may."""
    ruling = replace(ruling_on(conflict_log.project, root, conflict, "defer", reason, agent), clears_flag=True)
    return put_in_force(conflict_log, root, conflict, ruling, agent)


def ruling_on(project: Project, root: str, conflict: ConflictInfo, outcome: Outcome, note: str, actor: Actor) -> Ruling:
    """Return the next ruling on a conflict, not yet written. Raises UsageError if the note is too long."""
    if len(note) > _MAX_NOTE_CHARACTERS:
        raise UsageError(f"The note is over {_MAX_NOTE_CHARACTERS:,} characters. Shorten it.")
    view = project.views[root]
    ruling = new_ruling(project, root, view.find(conflict.a), view.find(conflict.b), outcome, actor)
    return replace(ruling, kind=conflict.kind, reason=conflict.reason, note=note.strip())


def put_in_force(
    conflict_log: ConflictLog,
    root: str,
    conflict: ConflictInfo,
    ruling: Ruling,
    actor: Actor,
    reworded: DecisionRecord | None = None,
) -> ConflictInfo:
    """Write a ruling with the side that it rewords, if any, and return the conflict as it then is."""
    project = conflict_log.project
    previous = project.views[root].rulings.get(conflict.id)
    if previous and not reworded and conflict.state != "open" and _repeats(ruling, previous):
        return conflict

    # The ruling goes first: it is in force by itself, should the daemon die before the marks are written.
    files = file_of(ruling) | _marked_sides(project, root, ruling, previous)
    if reworded:
        files |= _reworded_file(root, reworded, files.get(reworded.name))

    def log() -> None:
        if reworded:
            project.audit("decision.edited", actor, reworded.id, title=reworded.decision.title)
        details = {"outcome": _audited_outcome(ruling), "winner": ruling.winner, "note": ruling.note}
        details |= {"a": ruling.a, "b": ruling.b}
        if side := ruling.exception or ruling.amended:
            details |= {"decision": side, "paths": ", ".join(ruling.paths)}
        project.audit("conflict.ruled", actor, conflict.id, **details)

    project.write(root, files, actor, log)
    return conflict_log.find(project.views[root], conflict.id)


def _repeats(ruling: Ruling, previous: Ruling) -> bool:
    """Say whether a ruling adds nothing to the last. A person who repeats an agent's deferral confirms it."""
    if ruling.state != previous.state or ruling.note not in ("", previous.note):
        return False
    if previous.agent and not ruling.agent and ruling.outcome == "defer":
        return False
    return (ruling.winner, ruling.exception, ruling.paths) == (previous.winner, previous.exception, previous.paths)


def _audited_outcome(ruling: Ruling) -> str:
    if ruling.exception:
        return "exception"
    if ruling.amended:
        return "amend"
    return "clear" if ruling.clears_flag else ruling.outcome


def _reworded_file(root: str, record: DecisionRecord, marked_text: str | None) -> dict[str, str]:
    """Return the file of a reworded side. It has the status in `marked_text`, if the ruling marks it too."""
    decision = record.enforced
    if marked_text:
        decision = replace(decision, status=decision_file.parse(record.name, marked_text).status)
    return editing.with_record(root, record.name, record.digest, decision, chooses_enforcement=False)


def new_ruling(
    project: Project, root: str, one: DecisionRecord, other: DecisionRecord, outcome: Outcome, actor: Actor
) -> Ruling:
    """Return the next ruling on a pair of decisions, as yet with no winner, reason or note."""
    a, b = sorted((one, other), key=by_age)
    previous = project.views[root].rulings.get(conflict_id(a.id, b.id))
    return Ruling(
        id=ids.random_id(),
        outcome=outcome,
        a=a.id,
        a_revision=a.revision,
        b=b.id,
        b_revision=b.revision,
        round=previous.round + 1 if previous else 1,
        created=clock.now(),
        author=project.checkouts[root].author,
        agent="" if actor.is_person else str(actor),
    )


def file_of(ruling: Ruling) -> dict[str, str]:
    """Return a ruling's file, for `Project.write`."""
    return {ruling_file.file_name(ruling): ruling_file.render(without_secrets(ruling))}


def _marked_sides(project: Project, root: str, ruling: Ruling, previous: Ruling | None) -> dict[str, str]:
    """Return the files of the two sides, with the statuses that the ruling gives them."""
    view = project.views[root]
    files: dict[str, str] = {}
    # Whatever the last ruling did to a side is taken back first.
    for side_id in (ruling.a, ruling.b):
        side = view.decisions.get(side_id)
        if side is None:
            continue
        had_lost = previous is not None and previous.outcome == "keep" and previous.loser == side_id
        is_consented = side.decision.status == "proposed" and (ruling.outcome == "dismiss" or ruling.winner == side_id)
        if ruling.outcome == "undo" and previous and _was_a_proposal(side, previous):
            files |= recording.with_status(project, root, side, "proposed")
        elif had_lost or is_consented or side_id in view.active:
            files |= recording.with_status(project, root, side, "active")
        elif side_id == ruling.winner and view.lost_to(side_id) not in (ruling.a, ruling.b):
            raise AxiomError(f"{side_id} is {view.status(side_id)}. Run `axiomctl restore {side_id}` first.")
    if ruling.outcome != "keep":
        return files

    winner = view.find(ruling.winner)
    loser = view.find(ruling.loser)
    files.pop(loser.name, None)
    if winner.id in view.decisions:
        files |= recording.with_status(project, root, winner, "active")
    # A winner in another worktree does not bind here yet, so the loser stays unless its own session withdraws it.
    if winner.id in view.decisions or ruling.agent:
        files |= recording.with_status(project, root, loser, loser_status(loser, winner))
    return files


def _was_a_proposal(side: DecisionRecord, ruling: Ruling) -> bool:
    """Say whether a side was only proposed until the ruling put it in force as an exception, or after an amendment."""
    if ruling.state not in ("excepted", "amended") or ruling.kind != "supersede":
        return False
    return side.decision.status == "active" and ruling.other_side(side.id) in side.decision.supersedes


def merge(conflict_log: ConflictLog, root: str, pair: ConflictInfo, kept_id: str, actor: Actor) -> str:
    """Make one decision of two, losing nothing that either says. Returns its id."""
    project = conflict_log.project
    view = project.views[root]
    kept = view.find(kept_id).decision
    other = view.find(pair.b if kept_id == pair.a else pair.a).decision
    union = _union(kept, other)
    if decision_file.revision_of(decision_file.tidy(union)) == decision_file.revision_of(kept):
        settle(conflict_log, root, pair, "keep", kept.id, "Merged.", actor)
        return kept.id
    draft = recording.prepare(view, replace(union, supersedes=(pair.a, pair.b)))
    return recording.record(project, root, [draft], actor)[0].id


def _union(kept: Decision, other: Decision) -> Draft:
    rationale = kept.rationale
    if other.rationale not in kept.rationale:
        rationale = f"{kept.rationale}\n\n{other.rationale}"
    forbids = [
        tuple(dict.fromkeys(ours + theirs))
        for ours, theirs in zip(astuple(kept.forbids), astuple(other.forbids), strict=True)
    ]
    strongest_first = get_args(Enforcement)
    return Draft(
        title=kept.title,
        rationale=rationale,
        alternatives=kept.alternatives + other.alternatives,
        constraints=kept.constraints + other.constraints,
        paths=_paths_of_both(kept.paths, other.paths),
        type=kept.type,
        enforcement=min(kept.enforcement, other.enforcement, key=strongest_first.index),
        confidence=kept.confidence,
        supersedes=kept.supersedes,
        forbids=Forbids(*forbids),
    )


def _paths_of_both(ours: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[str, ...]:
    """Return globs that select what either side's do. Simply joined, one side's exclusions can cut into the other."""
    if not ours or not theirs:  # No paths means everywhere.
        return ()
    ours_first = tuple(dict.fromkeys(ours + theirs))
    theirs_first = tuple(dict.fromkeys(theirs + ours))
    for paths in (ours_first, ours, theirs, theirs_first):
        if includes(paths, ours) and includes(paths, theirs):
            return paths
    if any(glob.startswith("!") for glob in ours_first):
        raise AxiomError(
            "Nothing was merged, because the paths that one excludes would cut into the other's. "
            "Give both the same paths with `axiomctl edit`, then merge them."
        )
    return ours_first
