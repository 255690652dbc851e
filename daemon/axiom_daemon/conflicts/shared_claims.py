"""Which of the conflicts that review files claim still stand."""

from axiom_daemon.projects.record import id_in
from axiom_daemon.projects.reviews import SharedClaim
from axiom_daemon.projects.view import View


def is_cleared(view: View, one_key: str, other_key: str) -> bool:
    """Say whether a review file ends a claim about two revisions.

    Only an edit can answer a claim. So whatever a file says, it clears nothing while the decision reads as it did.
    """
    for edited_key, kept_key in ((one_key, other_key), (other_key, one_key)):
        if (edited_key, kept_key) in view.reviews.cleared:
            record = view.get(id_in(edited_key))
            if record and record.key != edited_key:
                return True
    return False


def standing_claims(view: View, conflict: str) -> list[SharedClaim]:
    """Return the review files' claims of one conflict that have not been cleared."""
    return [claim for claim in view.reviews.claims.get(conflict, ()) if not is_cleared(view, *claim.keys)]
