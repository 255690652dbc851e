"""Answering a hook. Whatever goes wrong here, the agent carries on."""

import logging
from functools import partial

from axiom_client.errors import AxiomError
from axiom_client.text import counted
from axiom_daemon.api.briefing import brief
from axiom_daemon.api.committing import answer_git_hook
from axiom_daemon.api.core import Core
from axiom_daemon.api.guarding import after_tool, before_tool
from axiom_daemon.api.informing import STORE_SECONDS, at_turn_end, keep_informed
from axiom_daemon.hosts import claude, delivery
from axiom_daemon.secrets import redact
from axiom_daemon.sessions import roster
from axiom_daemon.sessions.events import SILENCE, Event, Response
from axiom_daemon.sessions.roster import Session
from axiom_daemon.store.database import StoreError
from axiom_shims.location import Location

_log = logging.getLogger(__name__)


def warning(text: str) -> bytes:
    message = redact(f"Axiom skipped this step: {text}")
    return delivery.pack({"systemMessage": message}, f"{message}\n")


async def answer_hook(core: Core, body: bytes) -> bytes:
    try:
        delivered = delivery.unpack(body)
        if delivered.host == "git":
            return await answer_git_hook(core, delivered)
        event = claude.read(delivered)
        return claude.write(event, await _respond(core, event)) if event else delivery.pack({})
    except (delivery.BadPayload, AxiomError) as error:
        _log.warning("A hook was skipped: %s", error)
        return warning(str(error))
    except Exception as error:
        _log.exception("A hook failed")
        return warning(f"it hit a bug ({type(error).__name__}). `axiomctl logs` has the details to report.")


def _locate(core: Core, event: Event) -> Location | None:
    """A session stays in its project when the agent changes to a folder outside it."""
    if location := core.registry.locate(event.cwd):
        return location
    session = core.roster.get(event.session)
    folder = session.location.root if session else event.launch_folder
    return core.registry.locate(folder) if folder else None


async def _respond(core: Core, event: Event) -> Response:
    location = _locate(core, event)
    if location is None:
        return SILENCE
    session = core.roster.note(event, location)
    if event.moment == "pre-tool":
        return await before_tool(core, event, session)
    if event.moment == "post-tool":
        return await after_tool(core, event, session)
    if event.moment == "prompt":
        await keep_informed(core, event, session)
        return Response(session.audience(event.subagent).take())
    if event.moment == "turn-end":
        return await at_turn_end(core, event, session)
    if event.moment == "session-end":
        core.roster.end(event.session)
        await core.attempt(STORE_SECONDS, partial(roster.store_end, core.db, event.session))
        return SILENCE
    response = await core.store.run(_start, core, event, session)
    core.worker.warm()
    return response


def _start(core: Core, event: Event, session: Session) -> Response:
    place = core.open(session.location)
    if event.moment == "subagent-start":
        return Response(brief(core, place, event.actor, "subagent").text)
    try:
        roster.store_start(core.db, session)
    except StoreError as error:
        core.store_problem = str(error)
    if event.source in ("compact", "clear"):
        session.audience("").forget()
    waiting = len(place.ledger.open_conflicts(place.view)) if event.source != "compact" else 0
    notice = f"Axiom: {counted(waiting, 'open conflict')}. See `axiomctl conflicts`." if waiting else ""
    return Response(brief(core, place, event.actor, event.source or "startup").text, notice)
