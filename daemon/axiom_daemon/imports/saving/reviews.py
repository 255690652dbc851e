"""Saving imported reviews."""

from msgspec.structs import replace

from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_daemon.conflicts import sharing
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.projects.record import id_in
from axiom_daemon.records.review import Review


def save_reviews(context: SaveContext, local_ids: dict[str, str]) -> list[ImportedRecord]:
    """Write those of the batch's reviews that the checkout lacks, and return the report's lines."""
    known = set(context.project.snapshot.checkouts[context.root].reviews())
    report = []
    new_reviews = []
    for imported, position in context.batch.reviews:
        review = _with_local_ids(imported, local_ids)
        change: Change = "unchanged" if review in known else "added"
        if change == "added":
            known.add(review)
            new_reviews.append(review)
        report.append(context.report_line("review", review.key, f"Of {id_in(review.key)}", "", change, position))
    if not context.is_dry_run:
        sharing.write(context.project, context.root, new_reviews, context.actor)
    return report


def _with_local_ids(review: Review, local_ids: dict[str, str]) -> Review:
    """Return the review with the ids that its decisions have in this checkout."""

    def local_key(key: str) -> str:
        decision_id, _, revision = key.partition(":")
        return f"{local_ids.get(decision_id, decision_id)}:{revision}"

    return replace(
        review,
        key=local_key(review.key),
        compared=tuple(local_ids.get(decision_id, decision_id) for decision_id in review.compared),
        conflicts=tuple(replace(claim, other=local_key(claim.other)) for claim in review.conflicts),
        clears=tuple(replace(clearing, other=local_key(clearing.other)) for clearing in review.clears),
    )
