"""What the review files of one checkout say, taken together."""

from typing import NamedTuple

from axiom_daemon.projects.record import ReviewRecord, id_in
from axiom_daemon.records.review import Reviewer
from axiom_daemon.records.ruling import conflict_id


class SharedClaim(NamedTuple):
    """A review file's claim that two revisions conflict."""

    keys: tuple[str, str]
    reason: str
    reviewer: Reviewer
    name: str
    """The file's path under `.axiom/`."""

    @property
    def pair(self) -> tuple[str, str]:
        """The ids of the two decisions."""
        return id_in(self.keys[0]), id_in(self.keys[1])


class SharedReviews:
    """Part of a view, and like it unchanged once published."""

    def __init__(self) -> None:
        self.reviewed: set[str] = set()
        """The keys that have a full review."""
        self.spot_checked: set[str] = set()
        self.claims: dict[str, list[SharedClaim]] = {}
        """By conflict id, whether or not they have been cleared."""
        self.conflicts_of: dict[str, set[str]] = {}
        """By a decision's id, the ids of the conflicts in `claims` that it is a side of."""
        self.cleared: set[tuple[str, str]] = set()
        """The two keys of each claim that a review clears: first that of the decision which was reviewed again."""

    def add(self, record: ReviewRecord) -> None:
        review = record.review
        if review.compared:
            self.spot_checked.add(review.key)
        else:
            self.reviewed.add(review.key)
        for claim in review.conflicts:
            shared = SharedClaim((review.key, claim.other), claim.reason, review.reviewer, record.name)
            conflict = conflict_id(*shared.pair)
            self.claims.setdefault(conflict, []).append(shared)
            for decision_id in shared.pair:
                self.conflicts_of.setdefault(decision_id, set()).add(conflict)
        for clearing in review.clears:
            self.cleared.add((f"{id_in(review.key)}:{clearing.revision}", clearing.other))

    def pairs(self) -> list[tuple[str, str]]:
        """Return the ids of the two sides of each conflict that is claimed."""
        return [claims[0].pair for claims in self.claims.values()]

    def has_any_of(self, key: str) -> bool:
        """Say whether a revision has a review or a spot check."""
        return key in self.reviewed or key in self.spot_checked
