"""Giving a briefing, and logging what it showed."""

import contextlib
import heapq
import os
from collections.abc import Iterable

from axiom_client.errors import UsageError
from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.text import counted
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.api.background import background_for
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.projects import vanished
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.sessions import briefing
from axiom_daemon.sessions.briefing import Composed
from axiom_daemon.sessions.inbox import Inbox, LastBriefing, digests, store_told
from axiom_daemon.store import recovery
from axiom_daemon.store.database import StoreError

_REVIEW_BATCH = 3
_OFFER_BYTES = 600
# An agent that is asked again and again, and never answers, is only being nagged.
_MOST_OFFERS = 3


def brief(core: Core, place: OpenCheckout, actor: Actor, occasion: str) -> Composed:
    """Runs on the store's thread. A person's look at the briefing uses up no notice and is not logged."""
    view = place.view
    uses_notices = not (actor.is_person or actor.subagent or core.store_problem)
    notices = [core.store_problem, vanished.report(core.db, place.project.id, view, forget=uses_notices)]
    notices += [f"Could not read {problem}" for problem in core.problems(place) if problem not in view.problems]
    notices += [recovery.report(core.db.path)] * uses_notices
    if backlog := place.checker.backlog(view):
        notices.append(f"The conflict check is pending for {counted(backlog, 'decision')}.")
    conflicts, closing = place.conflict_log.conflicts(view), []
    if view.active and not actor.subagent:
        closing = [f"Checked for conflicts: {place.conflict_log.tally(view)}."]
    if uses_notices and occasion != "compact":
        closing += briefing.review_offer(_review_batch(core, place, view.active.values()))
    background = background_for(core, place, actor, occasion)
    composed = briefing.compose(
        view, conflicts, list(filter(None, notices)), background, closing, _budget(actor, occasion)
    )
    _log(core, place, actor, composed, occasion, background.memories)
    _remember(core, place, actor, {held.key for held in composed.shown}, conflicts)
    if audience := core.table.audience_of(actor):
        audience.unread_briefing = "" if occasion == "asked" else composed.text
    return composed


def catch_up(core: Core, place: OpenCheckout, actor: Actor, audience: Inbox) -> str:
    """What has changed since an agent's briefing. It may be nothing."""
    assert audience.told
    view, conflicts = place.view, place.conflict_log.conflicts(place.view)
    composed = briefing.compose_changes(view, conflicts, audience.told, _budget(actor, "changes") - _OFFER_BYTES)
    # Those of another live session are that session's to review.
    arrived = [held for held in composed.shown if not core.table.get(held.decision.session) and not actor.subagent]
    offer = briefing.review_offer(_review_batch(core, place, arrived))
    if composed.text:
        _log(core, place, actor, composed, "changes")
    _remember(
        core,
        place,
        actor,
        {held.key for held in composed.shown} | (audience.told.decisions & view.live.keys()),
        conflicts,
    )
    return "\n".join([composed.text, *offer])


def _review_batch(core: Core, place: OpenCheckout, among: Iterable[DecisionRecord]) -> list[DecisionRecord]:
    """A few unreviewed decisions: those offered least often, then those that an agent left unanswered, then the newest."""
    conflict_log = place.conflict_log
    if core.settings.values.judge != "off" or len(place.view.live) < 2:
        return []
    waiting = (
        held for held in among if held.key not in conflict_log.reviewed and conflict_log.offers[held.key] < _MOST_OFFERS
    )
    batch = heapq.nlargest(
        _REVIEW_BATCH,
        waiting,
        key=lambda held: (-conflict_log.offers[held.key], held.key in conflict_log.asked, held.age),
    )
    conflict_log.offers.update(held.key for held in batch)
    return batch


def _budget(actor: Actor, occasion: str) -> int:
    return (
        briefing.SUBAGENT_BYTES
        if occasion == "subagent" or (actor.subagent and occasion != "asked")
        else briefing.SESSION_BYTES
    )


def _remember(core: Core, place: OpenCheckout, actor: Actor, keys: set[str], conflicts: list[ConflictInfo]) -> None:
    if audience := core.table.audience_of(actor):
        open_now = frozenset(each.id for each in conflicts if each.state == "open")
        told = LastBriefing(clock.now(), frozenset(keys), open_now, digests(place.view.soul))
        audience.remember(told, place.location)
        audience.version = core.version_of(place.location)
        with contextlib.suppress(StoreError):  # Then a later daemon briefs it again.
            store_told(core.db, actor, told)


def brief_on_path(core: Core, cwd: str, path: str, actor: Actor) -> Composed:
    """The decisions that bind a file are those of the checkout that holds it, whichever project that is."""
    target = os.path.realpath(os.path.join(cwd, path.replace("\0", "")))
    location = core.registry.locate(target)
    if location is None:
        raise UsageError(f"{target} is not in an Axiom project, so no decision binds it.")
    place = core.open(location)
    relative = os.path.relpath(target, place.root) + "/" * (os.path.isdir(target) or path.endswith("/"))
    if relative == "./":
        return brief(core, place, actor, "asked")
    composed = briefing.for_path(place.view, relative, briefing.SESSION_BYTES)
    _log(core, place, actor, composed, "file")
    return composed


def _log(
    core: Core, place: OpenCheckout, actor: Actor, composed: Composed, occasion: str, memories: Iterable[str] = ()
) -> None:
    if not actor.is_person:
        shown = [*(held.key for held in composed.shown), *memories]
        core.log(place, "briefing", actor, occasion=occasion, shown=shown, bytes=len(composed.text.encode()))
