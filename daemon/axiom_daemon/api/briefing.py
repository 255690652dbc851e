"""Giving a briefing, and logging what it showed."""

import contextlib
import os

from axiom_client.errors import UsageError
from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.text import counted
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.api.core import Core, Place
from axiom_daemon.projects import vanished
from axiom_daemon.sessions import briefing
from axiom_daemon.sessions.audience import Audience, Told, store_told, stored_told
from axiom_daemon.sessions.briefing import Composed
from axiom_daemon.store.database import StoreError


def brief(core: Core, place: Place, actor: Actor, occasion: str) -> Composed:
    """Runs on the store's thread. A person's look at the briefing uses up no notice and is not logged."""
    view = place.view
    uses_notices = not (actor.is_person or actor.subagent or core.store_problem)
    notices = [core.store_problem, vanished.report(core.db, place.project.id, view, forget=uses_notices)]
    notices += [f"Could not read {problem}" for problem in core.guard.policies.of(place.location)[1]]
    if backlog := place.checker.backlog(view):
        notices.append(f"The conflict check is pending for {counted(backlog, 'decision')}.")
    conflicts = place.ledger.conflicts(view)
    composed = briefing.compose(view, conflicts, list(filter(None, notices)), _budget(actor, occasion))
    _log(core, place, actor, composed, occasion)
    _remember(core, place, actor, {held.key for held in composed.shown}, conflicts)
    return composed


def catch_up(core: Core, place: Place, actor: Actor, audience: Audience, *, only_restore: bool = False) -> str:
    """What an agent lacks: the briefing if it never had one, or else what has changed since. It may be nothing."""
    if not audience.is_restored:
        audience.remember(stored_told(core.db, actor), place.location)
    if only_restore:
        return ""
    if audience.told is None:
        return brief(core, place, actor, "first-call").text
    view, conflicts = place.view, place.ledger.conflicts(place.view)
    composed = briefing.compose_changes(view, conflicts, audience.told, _budget(actor, "changes"))
    if composed.text:
        _log(core, place, actor, composed, "changes")
    _remember(
        core,
        place,
        actor,
        {held.key for held in composed.shown} | (audience.told.decisions & view.live.keys()),
        conflicts,
    )
    return composed.text


def _budget(actor: Actor, occasion: str) -> int:
    return (
        briefing.SUBAGENT_BYTES
        if occasion == "subagent" or (actor.subagent and occasion != "asked")
        else briefing.SESSION_BYTES
    )


def _remember(core: Core, place: Place, actor: Actor, keys: set[str], conflicts: list[ConflictInfo]) -> None:
    if audience := core.roster.audience_of(actor):
        told = Told(clock.now(), frozenset(keys), frozenset(each.id for each in conflicts if each.state == "open"))
        audience.remember(told, place.location)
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


def _log(core: Core, place: Place, actor: Actor, composed: Composed, occasion: str) -> None:
    if not actor.is_person:
        shown = [held.key for held in composed.shown]
        core.log(place, "briefing", actor, occasion=occasion, shown=shown, bytes=len(composed.text.encode()))
