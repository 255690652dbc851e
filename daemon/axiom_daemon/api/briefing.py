"""Giving a briefing, and logging what it showed."""

import os

from axiom_client.errors import UsageError
from axiom_client.text import counted
from axiom_daemon.actor import Actor
from axiom_daemon.api.core import Core, Place
from axiom_daemon.projects import vanished
from axiom_daemon.sessions import briefing
from axiom_daemon.sessions.briefing import Composed


def brief(core: Core, place: Place, actor: Actor, occasion: str) -> Composed:
    """Runs on the store's thread. A person's look at the briefing uses up no notice and is not logged."""
    view = place.view
    uses_notices = not (actor.is_person or actor.subagent or core.store_problem)
    notices = [core.store_problem, vanished.report(core.db, place.project.id, view, forget=uses_notices)]
    if backlog := place.checker.backlog(view):
        notices.append(f"The conflict check is pending for {counted(backlog, 'decision')}.")
    budget = briefing.SUBAGENT_BYTES if occasion == "subagent" else briefing.SESSION_BYTES
    composed = briefing.compose(view, place.ledger.conflicts(view), list(filter(None, notices)), budget)
    _log(core, place, actor, composed, occasion)
    return composed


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
