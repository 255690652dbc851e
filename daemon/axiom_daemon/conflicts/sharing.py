"""Writing reviews to `.axiom/`, so that they reach the team. It runs on the store's thread, and only on request."""

from collections.abc import Iterable
from functools import partial

from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.findings import REVIEW_VARIANT
from axiom_daemon.conflicts.log import JUDGE, ConflictLog
from axiom_daemon.conflicts.shared_claims import is_cleared, standing_claims
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord, id_in
from axiom_daemon.projects.view import View
from axiom_daemon.records import review as review_file
from axiom_daemon.records.review import Claim, Clearing, Review, Reviewer

_IMPORTED = "imported"


def share(
    conflict_log: ConflictLog, root: str, record: DecisionRecord, actor: Actor, compared: tuple[str, ...] = ()
) -> None:
    """Write the review that an agent has just given. With `compared`, it is a spot check. Raises AxiomError."""
    view = conflict_log.project.views[root]
    if record.id not in view.decisions:  # Its file belongs in the worktree that has the decision.
        return
    review = _review_of(conflict_log, view, record, "agent", compared)
    if _says_anything_new(view, review):
        write(conflict_log.project, root, [review], actor)


def share_stored(conflict_log: ConflictLog, root: str, actor: Actor) -> int:
    """Write the reviews of a checkout's active decisions that only the database has, and count them."""
    written = 0
    keys_by_reviewer: dict[Reviewer, set[str]] = {"judge": conflict_log.judged, "agent": conflict_log.reviewed}
    for reviewer, keys in keys_by_reviewer.items():
        view = conflict_log.project.views[root]
        records = [record for record in view.active.values() if record.key in keys]
        reviews = [_review_of(conflict_log, view, record, reviewer) for record in records]
        new_reviews = [review for review in reviews if _says_anything_new(view, review)]
        write(conflict_log.project, root, new_reviews, actor)
        written += len(new_reviews)
    return written


def write(project: Project, root: str, reviews: Iterable[Review], actor: Actor) -> None:
    """Write each review as a new file. Raises AxiomError."""
    files = {review_file.new_file_name(review): review_file.render(review) for review in reviews}
    if files:
        project.write(root, files, actor, partial(project.audit, "reviews.written", actor, files=sorted(files)))


def _says_anything_new(view: View, review: Review) -> bool:
    if review.conflicts or review.clears:
        return True
    if review.compared:
        return not view.reviews.has_any_of(review.key)
    return review.key not in view.reviews.reviewed


def _review_of(
    conflict_log: ConflictLog, view: View, record: DecisionRecord, reviewer: Reviewer, compared: tuple[str, ...] = ()
) -> Review:
    claims = _unshared_claims(conflict_log, view, record, reviewer)
    # A spot check may not have been shown the other side of an earlier claim.
    clears = () if compared else _outdated_claims(view, record)
    return Review(key=record.key, reviewer=reviewer, compared=compared, conflicts=claims, clears=clears)


def _unshared_claims(
    conflict_log: ConflictLog, view: View, record: DecisionRecord, reviewer: Reviewer
) -> tuple[Claim, ...]:
    """Return what this kind of reviewer has found here about a revision, and no file says yet."""
    claims = []
    for found in conflict_log.findings(record.id):
        keys = {found.a, found.b}
        found_by = "judge" if found.found_by == str(JUDGE) else "agent"
        if found.variant != REVIEW_VARIANT or found.kind == _IMPORTED or found_by != reviewer:
            continue
        is_shared = any(keys == set(claim.keys) for claim in view.reviews.claims.get(found.conflict, ()))
        if record.key in keys and not is_shared and not is_cleared(view, found.a, found.b):
            other_key = found.b if found.a == record.key else found.a
            claims.append(Claim(other_key, found.reason))
    return tuple(claims)


def _outdated_claims(view: View, record: DecisionRecord) -> tuple[Clearing, ...]:
    """Return a clearing for each claim that the files make about another revision of a decision."""
    clearings = set()
    for conflict in view.reviews.conflicts_of.get(record.id, ()):
        for claim in standing_claims(view, conflict):
            own_key, other_key = claim.keys
            if id_in(own_key) != record.id:
                own_key, other_key = other_key, own_key
            if own_key != record.key:
                clearings.add(Clearing(own_key.partition(":")[2], other_key))
    return tuple(sorted(clearings, key=str))
