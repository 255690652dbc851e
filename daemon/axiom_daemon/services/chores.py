"""Asking an agent to review a decision that somebody else made."""

import heapq

from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.runtime.projects import OpenCheckout

_REVIEW_BATCH = 3
# An agent that is asked again and again, and never answers, is only being nagged.
_MOST_OFFERS = 3


def offer_for_review(checkout: OpenCheckout) -> list[str]:
    """Return the lines that offer a few unreviewed decisions, and count the offer."""
    log = checkout.conflict_log
    view = checkout.view
    if len(view.live) < 2:
        return []

    def urgency(record: DecisionRecord) -> tuple[int, bool, tuple[str, str]]:
        """Rank those offered least often highest, then those that an agent left unanswered, then the newest."""
        return -log.offers[record.key], record.key in log.asked, record.age

    unreviewed = (record for record in view.active.values() if record.key not in log.reviewed)
    waiting = (record for record in unreviewed if log.offers[record.key] < _MOST_OFFERS)
    batch = heapq.nlargest(_REVIEW_BATCH, waiting, key=urgency)
    if not batch:
        return []
    log.offers.update(record.key for record in batch)
    request = (
        "Nobody has reviewed these. For each, call review_decision with only its id, then again with your verdict."
    )
    return ["## To review", request, *(f"- {record.id}: {record.decision.title_with_scope(120)}" for record in batch)]
