"""Telling an agent, at its next hook, what it has missed."""

from datetime import UTC, datetime, timedelta

import anyio.to_thread

from axiom_client.text import one_line
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.api import continuity
from axiom_daemon.api.briefing import brief, catch_up
from axiom_daemon.api.core import STORE_SECONDS, Core
from axiom_daemon.api.enforcing import slipped_in
from axiom_daemon.coordination import notepad
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.sessions import stored
from axiom_daemon.sessions.events import SILENCE, Event, Response
from axiom_daemon.sessions.inbox import Inbox, stored_told
from axiom_daemon.sessions.session import Session
from axiom_daemon.store import audit

_NOTE_AFTER = timedelta(hours=1)
_MOST_REMINDED = 10


def is_strict(core: Core, session: Session) -> bool:
    policy, _ = core.guard.policies.of(session.location)
    return policy.file.strict_context and "context-gate" not in core.guard.loosening.off(session.location.project)


async def keep_informed(
    core: Core, session: Session, actor: Actor, *, may_brief: bool, may_remind: bool = True
) -> None:
    """Queue the briefing for an agent that has none, the news for one that has, and one reminder of a review it owes."""
    audience = session.audience(actor.subagent)
    if may_remind:
        audience.send(
            _reminder([held for held in _owed(core, session, audience) if audience.is_new(f"review {held.key}")])
        )
    is_old = session.handoff.started < clock.stamp(datetime.now(UTC) - _NOTE_AFTER)
    if is_old and not (session.handoff.needs_no_reminder or actor.subagent):
        session.handoff.needs_no_reminder = True
        await continuity.update(core, session, lambda _: None)
        audience.send(
            "Axiom: this session is an hour old and has left no note. "
            "Save what the next should know, with remember or complete_session."
        )
    must_ask = not audience.is_briefed and is_strict(core, session)
    is_current = audience.is_briefed and audience.version == core.version_of(session.location)
    is_behind = not (is_current or must_ask) and (may_brief or audience.told is not None)
    has_news = session.may_have_news and not actor.subagent
    if audience.is_catching_up or (audience.is_restored and not (is_behind or has_news)):
        return

    def work() -> None:
        try:
            place = core.open(session.location)
            continuity.restore(core, session)
            if not audience.is_restored:
                audience.remember(stored_told(core.db, actor), place.location)
            if audience.told and not (is_current or must_ask):
                audience.send(catch_up(core, place, actor, audience))
            elif not audience.told and may_brief and not must_ask:
                brief(core, place, actor, "first-call")
            if has_news:
                _tell_news(core, place.project.id, session, actor)
        finally:
            audience.is_catching_up = False

    audience.is_catching_up = True
    session.may_have_news &= not has_news
    await core.attempt(STORE_SECONDS, work)


def _tell_news(core: Core, project: str, session: Session, actor: Actor) -> None:
    read = session.news_read
    text, read[project] = notepad.news(core.db, project, session.id, read.get(project, read.get("", 0)))
    if text:
        session.audience("").send(text)
        with core.db.transaction():
            stored.note_news_read(core.db, session)
            audit.record(
                core.db, project, "injection", actor, occasion="news", through=read[project], bytes=len(text.encode())
            )


async def at_turn_end(core: Core, event: Event, session: Session) -> Response:
    """A turn goes on only for a required decision, unreviewed or broken, and only once for each."""
    if event.is_extended:
        return SILENCE
    audience = session.audience(event.subagent)
    required = [held for held in _owed(core, session, audience) if held.decision.enforcement == "required"]
    reasons = [_reminder([held for held in required if audience.is_new(f"extend {held.key}")])]
    slipped = await anyio.to_thread.run_sync(slipped_in, core, session)
    session.has_acted = False
    found = [f"Axiom: {each.path}:{each.line}: {each}" for each in slipped[:_MOST_REMINDED]]
    if any(each.check.enforcement == "required" for each in slipped):
        reasons += [*found, "That got in without passing a check. Take it out, or tell the user."]
    elif found:
        audience.send("\n".join(found))
        return Response(notice="\n".join(found), stop="continue" if any(reasons) else "", reason=reasons[0])
    return Response(stop="continue", reason="\n".join(reasons).strip()) if any(reasons) else SILENCE


def _owed(core: Core, session: Session, audience: Inbox) -> list[DecisionRecord]:
    place = core.peek(session.location) if audience.owed_reviews else None
    owed = list(audience.owed_reviews.values())
    return [
        held for held in owed if place and held.key in place.view.live and held.key not in place.conflict_log.reviewed
    ]


def _reminder(owed: list[DecisionRecord]) -> str:
    names = ", ".join(f"{held.id} “{one_line(held.decision.title, 80)}”" for held in owed[:_MOST_REMINDED])
    return (
        f"Axiom: you have not reviewed {names}. Call review_decision with the conflicts that you see, or []."
        if owed
        else ""
    )
