"""The conflicts that a review had found in one state, and that another state no longer shows."""

from collections.abc import Iterator

from axiom_daemon.conflicts.shared_claims import is_cleared
from axiom_daemon.enforcement.base.difference import Difference, Loss, pin
from axiom_daemon.enforcement.base.state import State
from axiom_daemon.enforcement.lost_conflicts import lost_claims


def differences(before: State, after: State) -> Iterator[Difference]:
    """Yield each conflict that is gone although nobody ruled on it and both its decisions are still in force."""
    for conflict, claim in lost_claims(before.view, after.view).items():
        one, other = (after.view.active[side] for side in claim.pair)
        if is_cleared(after.view, *claim.keys):
            loss = Loss("a review of an edit clears this conflict", is_certain=False)
        else:
            loss = Loss("the review that found this conflict is deleted or changed")
        title = f"{one.decision.title}” against “{other.decision.title}"
        is_required = any(before.view.find(side).is_required for side in claim.pair)
        yield Difference(conflict, title, claim.name, is_required, [loss], pin(claim.keys), pin([one.key, other.key]))
