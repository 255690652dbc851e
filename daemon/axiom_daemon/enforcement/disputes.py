"""Letting an agent's decision narrow a check that Axiom only inferred, once no conflict is left between the two.

"Use ky for partner calls" supersedes "Use got for partner calls", so Axiom forbids `got`. But the decision never said
that, and "Use got for thumbnails" may hold beside it.
"""

from msgspec.structs import replace

from axiom_daemon.checks.check_set import CheckSet, Choice
from axiom_daemon.conflicts.finder import current_findings
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.store import authorship, findings
from axiom_daemon.store.database import Database


def contested_pairs(check_set: CheckSet) -> set[tuple[str, str]]:
    """Return the id of each agent's decision that chooses what a required one is inferred to forbid, with that one's."""
    pairs: set[tuple[str, str]] = set()
    for check in check_set.checks:
        if not check.is_inferred or check.enforcement != "required":
            continue
        for key in check.keys:
            choices = check_set.choices.get(key, ())
            pairs.update((choice.decision, check.decision) for choice in choices if not choice.may_lift(check))
    return {(chooser, required) for chooser, required in pairs if chooser != required}


def with_undisputed_choices(check_set: CheckSet, db: Database, snapshot: Snapshot, root: str) -> CheckSet:
    """Return the check set with each choice told which required decisions do not dispute it."""
    view = snapshot.views[root]
    pairs = {pair for pair in contested_pairs(check_set) if view.active.keys() >= set(pair)}
    sides = {view.active[side] for pair in pairs for side in pair}
    index = current_findings(db, snapshot, root, sides)
    undisputed: dict[str, list[str]] = {}
    for chooser, required in sorted(pairs):
        conflicts = index.conflicts(view, chooser)
        is_disputed = any(required in (conflict.a, conflict.b) for conflict in conflicts)
        if not is_disputed and not _awaits_review(db, snapshot, view.active[chooser]):
            undisputed.setdefault(chooser, []).append(required)

    def told(choice: Choice) -> Choice:
        return replace(choice, undisputed_by=tuple(undisputed.get(choice.decision, ())))

    choices = {key: [told(choice) for choice in choices] for key, choices in check_set.choices.items()}
    return CheckSet(check_set.checks, choices)


def _awaits_review(db: Database, snapshot: Snapshot, record: DecisionRecord) -> bool:
    """Say whether a session on this machine made the decision and nobody has reviewed it here.

    A review file does not count, since anyone can write one. It can only add a conflict, which keeps the check.
    """
    is_from_here = is_made_by_a_session_here(db, snapshot, record)
    return is_from_here and not findings.is_reviewed(db, snapshot.project_id, record.key)


def is_made_by_a_session_here(db: Database, snapshot: Snapshot, record: DecisionRecord) -> bool:
    return bool(snapshot.author_of(record) or authorship.recording_session(db, snapshot.project_id, record.id))
