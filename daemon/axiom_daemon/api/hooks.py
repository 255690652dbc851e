"""Answering a hook. Whatever goes wrong here, the agent carries on."""

import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial

import anyio
import anyio.to_thread
from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.hosts import PROBE_SESSION, Moment
from axiom_client.protocol.sessions import Handoff
from axiom_client.text import counted
from axiom_daemon.api import continuity, leasing
from axiom_daemon.api.auditing import audit_ended_sessions
from axiom_daemon.api.briefing import brief
from axiom_daemon.api.committing import answer_git_hook
from axiom_daemon.api.core import Core
from axiom_daemon.api.guarding import after_tool, answer_probe, before_tool
from axiom_daemon.api.informing import at_turn_end, keep_informed
from axiom_daemon.api.recalling import recall_for_prompt
from axiom_daemon.api.sessions import close
from axiom_daemon.capture import cues, proposals
from axiom_daemon.hosts import delivery, translation
from axiom_daemon.secrets import redact
from axiom_daemon.sessions import handoffs, stored
from axiom_daemon.sessions.events import SILENCE, Event, Response
from axiom_daemon.sessions.session import Session
from axiom_shims.location import Location

_log = logging.getLogger(__name__)
_SCAN_SECONDS = 3.0


def warning(text: str) -> bytes:
    message = redact(f"Axiom skipped this step: {text}")
    return delivery.pack({"systemMessage": message}, f"{message}\n")


async def answer_hook(core: Core, body: bytes) -> bytes:
    began = time.perf_counter()
    try:
        delivered = delivery.unpack(body)
        if delivered.host == "git":
            return await answer_git_hook(core, delivered)
        if (event := translation.read(delivered)) is None:
            return delivery.pack({})
        if event.session == PROBE_SESSION:
            return translation.write(event, await anyio.to_thread.run_sync(answer_probe, core, event))
        if core.pulse.beat(event.host):
            core.spawn(partial(core.store.run, core.pulse.store, core.db))
        event = core.table.attribute(event)
        if (location := _locate(core, event)) is None:
            return translation.write(
                event, Response(notice=core.registry.moved_here(event.cwd) if event.moment == "session-start" else "")
            )
        reply = translation.write(event, await core.echoes.once(event, partial(_handle, core, event, location)))
        if event.moment == "pre-tool":
            core.pulse.pre_tool_seconds.append(time.perf_counter() - began)
        return reply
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
    session = core.table.get(event.session)
    folders = [session.location.root] if session else filter(None, event.launch_folders)
    return next(filter(None, map(core.registry.locate, folders)), None)


async def _handle(core: Core, event: Event, location: Location) -> Response:
    session = core.table.note(event, location)
    response = await _HANDLERS[event.moment](core, event, session)
    if response.stop == "continue" and not event.abilities.can_extend_turn:
        session.audience(event.subagent).send(response.reason)
        return Response(notice=response.notice)
    if event.carries_context and not response.stop:
        return replace(response, context=session.audience(event.subagent).take())
    return response


async def _session_start(core: Core, event: Event, session: Session) -> Response:
    if event.source != "compact":
        session.reopen()
    with anyio.move_on_after(_SCAN_SECONDS), contextlib.suppress(AxiomError):  # The last scan will do.
        await anyio.to_thread.run_sync(core.scans.of, session.location, abandon_on_cancel=True)
    if event.source in ("compact", "clear"):
        session.audience("").forget()

    def work() -> Response:
        place = core.open(session.location)
        continuity.restore(core, session)
        brief(core, place, event.actor, event.source or "startup")
        waiting = {
            "open conflict": len(place.conflict_log.open_conflicts(place.view)),
            "proposal": len(proposals.waiting(core.db, place.project.id)),
        }
        listed = " and ".join(
            counted(count, noun) for noun, count in waiting.items() if count and event.source != "compact"
        )
        return Response(notice=f"Axiom: {listed} for `axiomctl review`." if listed else "")

    response = await core.store.run(work)
    core.worker.warm()
    if place := core.peek(session.location):
        core.spawn(partial(audit_ended_sessions, core, place))
    return response


async def _subagent_start(core: Core, event: Event, session: Session) -> Response:
    await core.store.run(lambda: brief(core, core.open(session.location), event.actor, "subagent"))
    return SILENCE


async def _prompt(core: Core, event: Event, session: Session) -> Response:
    audience = session.audience(event.subagent)
    leasing.notice_changes(core, event, session)
    await keep_informed(core, session, event.actor, may_brief=event.carries_context)
    if typed := "" if event.subagent else redact(cues.typed_by_person(event.text)):
        session.reopen()
        leasing.end_turn(core, session)  # A turn that the person interrupts has no hook at its end.

        def note(handoff: Handoff) -> None:
            handoffs.note_prompt(handoff, typed)
            stored.note_statements(core.db, session.id, [sentence for _, sentence in cues.statements(typed)])

        async with anyio.create_task_group() as both:
            both.start_soon(
                partial(
                    continuity.update,
                    core,
                    session,
                    note,
                    actor=event.actor,
                    kind="prompt",
                    text=handoffs.clip(typed, 200),
                )
            )
            if (place := core.peek(session.location)) and event.abilities.context_at:
                await recall_for_prompt(core, place, event, audience, typed)
    return SILENCE


async def _turn_end(core: Core, event: Event, session: Session) -> Response:
    has_acted = session.has_acted
    leasing.notice_changes(core, event, session)

    def note(handoff: Handoff) -> None:
        handoff.is_mid_turn = False
        handoff.last_message = handoffs.clip(event.text) or handoff.last_message
        handoffs.note_git(handoff, session.location, with_files=has_acted)

    await continuity.update(core, session, note)
    response = await at_turn_end(core, event, session)
    if not (response.stop and event.abilities.can_extend_turn):
        leasing.end_turn(core, session)
    return response


async def _subagent_end(core: Core, event: Event, session: Session) -> Response:
    if event.agent_type:  # The one without a type is the host's own summariser.
        result = handoffs.clip(event.text, 2000)
        await continuity.update(
            core,
            session,
            lambda _: None,
            actor=event.actor,
            kind="subagent.finished",
            agent_type=event.agent_type,
            text=result,
        )
    session.dismiss(event.subagent)
    if not session.is_in_turn:
        leasing.end_turn(core, session)
    return SILENCE


async def _before_compaction(core: Core, event: Event, session: Session) -> Response:
    await continuity.update(core, session, continuity.from_git(session), actor=event.actor, kind="session.compacting")
    if not event.abilities.starts_after_compaction:  # Its next hook briefs it again.
        session.audience(event.subagent).forget()
        session.audience(event.subagent).remember(None, session.location)
    return SILENCE


async def _session_end(core: Core, event: Event, session: Session) -> Response:
    async def audit() -> None:
        await audit_ended_sessions(core, await core.store.run(core.open, session.location))

    core.table.end(event.session)
    await close(core, session, event.actor)
    core.spawn(audit)
    return SILENCE


_HANDLERS: dict[Moment, Callable[[Core, Event, Session], Awaitable[Response]]] = {
    "session-start": _session_start,
    "subagent-start": _subagent_start,
    "prompt": _prompt,
    "pre-tool": before_tool,
    "post-tool": after_tool,
    "turn-end": _turn_end,
    "subagent-end": _subagent_end,
    "pre-compact": _before_compaction,
    "session-end": _session_end,
}
