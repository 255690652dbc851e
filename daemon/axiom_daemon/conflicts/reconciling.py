"""Rulings under which both decisions hold: one is an exception to the other, or is amended.

All of it runs on the store's thread, for a person.
"""

from typing import Any

from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.decisions import ConflictInfo, Draft, Outcome, Rewording
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts import settling
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.decisions import recording
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord, decision_record
from axiom_daemon.projects.view import View
from axiom_daemon.records import pack
from axiom_daemon.records.narrowing import includes
from axiom_daemon.records.ruling import Ruling
from axiom_daemon.records.scope import EVERYWHERE


def make_exception(
    conflict_log: ConflictLog,
    root: str,
    conflict: ConflictInfo,
    side_id: str,
    paths: tuple[str, ...] | None,
    note: str,
    actor: Actor,
) -> ConflictInfo:
    """Rule that a side is an exception to the other. It is given `paths`, if there are any, in place of its own.

    Raises UsageError if that would leave the other decision nothing to apply to.
    """
    project = conflict_log.project
    _check_both_can_hold(conflict)
    ruling = settling.ruling_on(project, root, conflict, "dismiss", note, actor)
    view = project.views[root]
    side = view.find(side_id)
    reworded = _reworded(project, root, side_id, Rewording(paths=paths))
    exception_paths = (reworded or side).decision.paths
    if side.pack:  # Its file stays as it is, and the ruling alone narrows it.
        _check_within(project, root, side, exception_paths)
        reworded = None
    general = view.find(ruling.other_side(side_id))
    if not general.pack:  # A pack's decision cannot be retired, so an exception to it may be whole.
        _check_paths(side_id, exception_paths, general)

    ruling = replace(ruling, exception=side_id, paths=exception_paths or EVERYWHERE)
    if reworded:
        ruling = _with_rewording(ruling, side, reworded)
    if conflict.exception == side_id:
        ruling = _with_earlier_words(ruling, view.rulings.get(conflict.id))
    return settling.put_in_force(conflict_log, root, conflict, ruling, actor, reworded)


def amend(
    conflict_log: ConflictLog,
    rules: ConflictRules,
    root: str,
    conflict: ConflictInfo,
    side_id: str,
    rewording: Rewording,
    note: str,
    actor: Actor,
) -> ConflictInfo:
    """Reword a side so that both hold. If the rules say that the two still clash, the conflict stays open."""
    project = conflict_log.project
    _check_both_can_hold(conflict)
    view = project.views[root]
    pack.refuse_change(view.find(side_id).name, side_id)
    reworded = _reworded(project, root, side_id, rewording)
    if reworded is None:
        raise UsageError(
            f"That leaves {side_id} as it is. Change its title, rationale or paths, or dismiss the conflict to keep both."
        )

    ruling = replace(settling.ruling_on(project, root, conflict, "dismiss", note, actor), amended=side_id)
    ruling = _with_rewording(ruling, view.find(side_id), reworded)
    if side_id in (conflict.amended, conflict.exception):
        ruling = _with_earlier_words(ruling, view.rulings.get(conflict.id))
    verdict = rules.pair(reworded, view.find(ruling.other_side(side_id)), view.live).verdict()
    if verdict and verdict.kind != DUPLICATE:
        ruling = replace(ruling, outcome="undo", kind=verdict.kind, reason=verdict.reason)
    return settling.put_in_force(conflict_log, root, conflict, ruling, actor, reworded)


def settle_anew(
    conflict_log: ConflictLog, root: str, conflict: ConflictInfo, outcome: Outcome, winner: str, note: str, actor: Actor
) -> ConflictInfo:
    """Rule in place of the last ruling, and put back the words that it changed unless they have been edited since.

    An amendment's words go only with an undo. An exception's paths go with any ruling that ends the exception.
    """
    project = conflict_log.project
    view = project.views[root]
    restored = None
    if outcome == "undo" or conflict.exception:
        restored = _as_before_the_ruling(project, view, view.rulings.get(conflict.id))
    return settling.settle(conflict_log, root, conflict, outcome, winner, note, actor, restored)


def require_as_seen(side: DecisionRecord, seen: Rewording) -> None:
    """Raise AxiomError unless the parts that `seen` gives are still as a person saw them."""
    if any(getattr(side.decision, name) != value for name, value in _parts(seen).items()):
        raise AxiomError(f"{side.id} has changed since you opened it. Nothing was saved; open it again.")


def _as_before_the_ruling(project: Project, view: View, ruling: Ruling | None) -> DecisionRecord | None:
    if ruling is None or ruling.before is None or ruling.is_disputed:
        return None
    side = view.get(ruling.exception or ruling.amended)
    if side is None or side.revision not in (ruling.a_revision, ruling.b_revision):
        return None
    return _reworded(project, view.root, side.id, ruling.before)


def _check_both_can_hold(conflict: ConflictInfo) -> None:
    if conflict.state == "moot":
        raise AxiomError(f"Conflict {conflict.id} is moot: one of its decisions is no longer in force.")


def _check_within(project: Project, root: str, side: DecisionRecord, paths: tuple[str, ...]) -> None:
    in_file = project.checkouts[root].records.get(side.name, side)
    if isinstance(in_file, DecisionRecord) and not includes(in_file.decision.paths, paths):
        raise UsageError(f"{side.id} applies only in {', '.join(in_file.decision.paths)}. Give paths within those.")


def _check_paths(exception_id: str, paths: tuple[str, ...], general: DecisionRecord) -> None:
    if not paths:
        raise UsageError(
            f"{exception_id} applies everywhere, so as an exception it needs paths (in a command, `--path`)."
        )
    if includes(paths, general.decision.paths):
        raise UsageError(
            f"An exception in {', '.join(paths)} would leave {general.id} nothing to apply to. Give narrower paths."
        )


def _parts(rewording: Rewording | None) -> dict[str, Any]:
    """Return the parts that a rewording changes, by name."""
    return {name: value for name, value in asdict(rewording or Rewording()).items() if value is not None}


def _reworded(project: Project, root: str, side_id: str, rewording: Rewording) -> DecisionRecord | None:
    """Return a side as it would be with other words, or None if they change nothing. Raises AxiomError."""
    parts = _parts(rewording)
    if not parts:
        return None
    view = project.views[root]
    # The view's record may have inherited an enforcement, which its file must not come to state.
    record = project.checkouts[root].records.get(view.find(side_id).name)
    if not isinstance(record, DecisionRecord):
        raise AxiomError(f"{side_id} belongs to another checkout. Run this there.")
    tidied = recording.prepare(view, replace(Draft(title=record.decision.title), **parts))
    decision = replace(record.enforced, **{name: getattr(tidied, name) for name in parts})
    if decision == record.enforced:
        return None
    return decision_record(decision, record.name, record.digest)


def _with_rewording(ruling: Ruling, old: DecisionRecord, new: DecisionRecord) -> Ruling:
    """Return the ruling as one on a side's new words, which keeps the old ones for an undo."""
    before = {}
    for name in Rewording.__struct_fields__:
        if getattr(old.decision, name) != getattr(new.decision, name):
            before[name] = getattr(old.decision, name)
    return replace(settling.at_revision(ruling, new), before=Rewording(**before))


def _with_earlier_words(ruling: Ruling, previous: Ruling | None) -> Ruling:
    """Return the ruling with the words that the last one replaced, so that one undo takes back every try."""
    if previous is None or previous.before is None:
        return ruling
    return replace(ruling, before=Rewording(**_parts(ruling.before) | _parts(previous.before)))
