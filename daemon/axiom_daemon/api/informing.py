"""Telling an agent, at its next hook, what it has missed."""

from axiom_client.text import one_line
from axiom_daemon.api.briefing import catch_up
from axiom_daemon.api.core import Core
from axiom_daemon.projects.revisions import Held
from axiom_daemon.sessions.audience import Audience
from axiom_daemon.sessions.events import SILENCE, Event, Response
from axiom_daemon.sessions.roster import Session

# How long a hook waits for the store's thread. Work that takes longer goes on, and its result comes with a later hook.
STORE_SECONDS = 0.3
_MOST_REMINDED = 10


def is_strict(core: Core, session: Session) -> bool:
    policy, _ = core.guard.policies.of(session.location)
    return policy.file.strict_context and "context-gate" not in core.guard.loosening.off(session.location.project)


async def keep_informed(core: Core, event: Event, session: Session) -> None:
    """Queue the briefing for an agent that has none, the news for one that has, and one reminder of a review it owes."""
    audience = session.audience(event.subagent)
    if not event.tool.is_exempt:
        audience.send(
            _reminder([held for held in _owed(core, session, audience) if audience.is_new(f"review {held.key}")])
        )
    if audience.is_catching_up or (audience.is_briefed and audience.version == core.version_of(session.location)):
        return
    must_ask = not audience.is_briefed and is_strict(core, session)
    if must_ask and audience.is_restored:
        return

    def work() -> None:
        try:
            audience.send(catch_up(core, core.open(session.location), event.actor, audience, only_restore=must_ask))
        finally:
            audience.is_catching_up = False

    audience.is_catching_up = True
    await core.attempt(STORE_SECONDS, work)


def at_turn_end(core: Core, event: Event, session: Session) -> Response:
    """A turn goes on only for the review of a required decision, and only once."""
    audience = session.audience(event.subagent)
    required = [held for held in _owed(core, session, audience) if held.decision.enforcement == "required"]
    if event.is_extended or not (fresh := [held for held in required if audience.is_new(f"extend {held.key}")]):
        return SILENCE
    return Response(stop="continue", reason=_reminder(fresh))


def _owed(core: Core, session: Session, audience: Audience) -> list[Held]:
    place = core.peek(session.location) if audience.owed_reviews else None
    owed = list(audience.owed_reviews.values())
    return [held for held in owed if place and held.key in place.view.live and held.key not in place.ledger.reviewed]


def _reminder(owed: list[Held]) -> str:
    names = ", ".join(f"{held.id} “{one_line(held.decision.title, 80)}”" for held in owed[:_MOST_REMINDED])
    return (
        f"Axiom: you have not reviewed {names}. Call review_decision with the conflicts that you see, or []."
        if owed
        else ""
    )
