"""Finding the conflicts that a change to the review files puts out of sight."""

from axiom_daemon.conflicts.findings import FindingIndex
from axiom_daemon.conflicts.shared_claims import standing_claims
from axiom_daemon.projects.reviews import SharedClaim
from axiom_daemon.projects.view import View

_UNSETTLED = ("open", "deferred", "cleared")


def lost_claims(before: View, after: View) -> dict[str, SharedClaim]:
    """Return, by conflict id, each unsettled claim that the later files lack while both its decisions stay active.

    A claim that is given other revisions is lost too, since the next review would clear it as outdated.
    """
    if not before.reviews.claims:
        return {}
    files_alone = FindingIndex([])
    settled = {conflict.id for conflict in files_alone.conflicts(after) if conflict.state not in _UNSETTLED}
    lost = {}
    for conflict in files_alone.conflicts(before):
        are_both_active = conflict.a in after.active and conflict.b in after.active
        if conflict.state not in _UNSETTLED or conflict.id in settled or not are_both_active:
            continue
        kept = {frozenset(claim.keys) for claim in standing_claims(after, conflict.id)}
        for claim in standing_claims(before, conflict.id):
            if frozenset(claim.keys) not in kept:
                lost[conflict.id] = claim
    return lost
