"""Asking an agent to review a decision that somebody else made.

A session is asked once, when it says that its work is done. The offer and both replies take at most 1,000 bytes. The
audit trail holds what was offered, so neither a compaction nor a restart renews the budget.
"""

from collections import Counter
from collections.abc import Set

import msgspec
from msgspec import Struct

from axiom_client.protocol.audit import AuditEvent
from axiom_daemon.actor import Actor
from axiom_daemon.decisions.lines import byte_size, full_line, headline
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services.privacy import unless_private
from axiom_daemon.services.search import candidates_for
from axiom_daemon.store import audit, audit_search

ANSWER_FIRST = "Answer from the short list first; the full one comes after that."

_OFFERED = "review.offered"
# The rest of the 1,000 is for `ANSWER_FIRST` and the receipt.
_OFFER_BYTES = 830
# A longer title would leave no room for its rivals.
_LONGEST_HEADLINE_BYTES = 300
_DETAIL_BYTES = 90
# A rival whose title does not fit gives its place to a later one, but not to one that is hardly a rival.
_RIVALS_TRIED = 12
# A decision that agents will not answer for must not keep the others waiting.
_MOST_OFFERS = 3


class Offer(Struct, frozen=True):
    """What a session was asked to review, as the audit trail has it."""

    key: str
    rivals: tuple[str, ...]
    """The ids of the decisions that were shown beside it."""
    is_whole_log: bool


async def offer_review(
    projects: OpenProjects, sessions: LiveSessions, search: Search, checkout: OpenCheckout, actor: Actor
) -> list[str]:
    """Return the lines that show one unreviewed decision with its likeliest rivals, unless the session has had its own."""
    if actor.subagent or projects.judge.is_on:
        return []
    store = projects.store
    live_sessions = {session.id for session in sessions.table.all()}
    record = await store.run(_most_urgent, checkout, actor, live_sessions)
    if record is None:
        return []
    conflicts = await store.run(checkout.conflict_log.conflicts, checkout.view, record.id)
    flagged = {conflict.a for conflict in conflicts} | {conflict.b for conflict in conflicts}
    likeliest, total, _ = await candidates_for(projects, search, checkout, record, flagged)

    lines = [
        f'One last thing: call review_decision(id="{record.id}", conflicts=[…]) with those that cannot hold '
        "together with the first below, or []:",
        full_line(record.decision, _DETAIL_BYTES),
    ]
    rivals = []
    for rival in likeliest[:_RIVALS_TRIED]:
        line = headline(rival.decision, None)
        if byte_size([*lines, line]) <= _OFFER_BYTES:
            lines.append(line)
            rivals.append(rival.id)
    offer = Offer(record.key, tuple(rivals), is_whole_log=len(rivals) == total)
    is_first = await store.run(_note_first_offer, checkout, actor, record, offer)
    return lines if rivals and is_first else []


def receipt(checkout: OpenCheckout, *, has_conflicts: bool) -> str:
    """Word the reply to the review that was offered."""
    advice = unless_private(checkout.location, "; commit .axiom/reviews/")
    if has_conflicts:
        return f"Recorded{advice}. Tell the user to settle the conflict with `axiomctl review`."
    return f"Recorded{advice}."


def is_unanswered(checkout: OpenCheckout, offer: Offer) -> bool:
    """Say whether the revision that was offered is still in force, and has had no review of any kind."""
    return offer.key in checkout.view.live and not _has_any_review(checkout, offer.key)


def _has_any_review(checkout: OpenCheckout, key: str) -> bool:
    return key in checkout.conflict_log.reviewed or checkout.view.reviews.has_any_of(key)


# The rest runs on the store's thread.


def offer_of(checkout: OpenCheckout, actor: Actor, record: DecisionRecord) -> Offer | None:
    """Return the offer that the session was made, if that was of this decision."""
    for event in _offers_to(checkout, actor):
        if event.subject == record.id and event.payload:
            offer = msgspec.json.decode(event.payload, type=Offer)
            if offer.rivals:
                return offer
    return None


def _offers_to(checkout: OpenCheckout, actor: Actor) -> list[AuditEvent]:
    wanted = audit_search.Filter(kinds=(_OFFERED,), session=actor.session)
    return audit_search.latest(checkout.project.db, checkout.project.id, wanted, limit=1)


def _note_first_offer(checkout: OpenCheckout, actor: Actor, record: DecisionRecord, offer: Offer) -> bool:
    """Audit an offer and return True, unless a call that ran at the same time has made the session one."""
    if _offers_to(checkout, actor):
        return False
    checkout.project.audit(_OFFERED, actor, record.id, **msgspec.to_builtins(offer))
    return True


def _most_urgent(checkout: OpenCheckout, actor: Actor, live_sessions: Set[str]) -> DecisionRecord | None:
    """Return the decision to offer a session, or None if it has had an offer or no decision needs one."""
    view = checkout.view
    log = checkout.conflict_log
    if len(view.live) < 2 or _offers_to(checkout, actor):
        return None
    offers = Counter(event.subject for event in audit.since(checkout.project.db, checkout.project.id, _OFFERED))

    def urgency(record: DecisionRecord) -> tuple[bool, int, bool, tuple[str, str]]:
        """Rank required ones highest, then the least offered, then those that an agent left unanswered, then the newest."""
        return record.is_required, -offers[record.id], record.key in log.asked, record.age

    def is_waiting(record: DecisionRecord) -> bool:
        if _has_any_review(checkout, record.key):
            return False
        # A live session's decisions are that session's to review.
        return record.decision.session not in live_sessions and offers[record.id] < _MOST_OFFERS

    for record in sorted(filter(is_waiting, view.active.values()), key=urgency, reverse=True):
        if byte_size([headline(record.decision)]) <= _LONGEST_HEADLINE_BYTES:
            return record
    return None
