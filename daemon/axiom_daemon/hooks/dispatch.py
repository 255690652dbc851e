"""From a hook's message to its reply. Whatever goes wrong here, the agent carries on."""

import logging
import os
import time
from collections.abc import Awaitable, Callable
from functools import partial

import anyio
from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.hosts import PROBE_SESSION, Moment
from axiom_client.repairs import UntoldRepairs
from axiom_daemon.capture import cues
from axiom_daemon.guard.guard import Guard
from axiom_daemon.hooks import after_stop, after_tool, before_tool, comparisons, git, lifecycle, prompt, turn_end
from axiom_daemon.hooks.hook import Hook
from axiom_daemon.hosts import delivery, git_hooks, installed, translation
from axiom_daemon.runtime.answers import Answer
from axiom_daemon.runtime.parts import Parts
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.secrets import redact, without_secrets
from axiom_daemon.services import handoffs
from axiom_daemon.sessions.events import SILENCE, Event, Response
from axiom_daemon.sessions.inbox import Parcel
from axiom_daemon.wakeup import Wakeup
from axiom_shims.location import Location
from axiom_shims.relay import DAEMON_DEADLINE_SECONDS

_log = logging.getLogger(__name__)
# Checking a larger one leaves memory that is worth giving back.
_LARGE_MESSAGE_BYTES = 1 << 20
_IN_THE_CLOUD = (
    "Axiom: this container will be discarded. What you record is a file in .axiom/, and lasts only if you commit it with "
    "your work. Nobody here can allow a call that Axiom stops, so find another way or say what you could not do."
)
_HANDLERS: dict[Moment, Callable[..., Awaitable[Response]]] = {
    "session-start": lifecycle.session_start,
    "subagent-start": lifecycle.subagent_start,
    "prompt": prompt.on_prompt,
    "pre-tool": before_tool.before_tool,
    "post-tool": after_tool.after_tool,
    "turn-end": turn_end.turn_end,
    "subagent-end": lifecycle.subagent_end,
    "pre-compact": lifecycle.before_compaction,
    "session-end": lifecycle.session_end,
}


def skipped(why: str) -> Answer:
    """Return the reply that tells the person that a hook did nothing, and lets the agent go on."""
    message = redact(f"Axiom skipped this step: {why}")
    return Answer(delivery.pack({"systemMessage": message}, f"{message}\n"))


class HookDispatcher:
    def __init__(self, parts: Parts, sessions: LiveSessions, guard: Guard, tasks: Tasks, needs_upkeep: Wakeup) -> None:
        self._handlers = {moment: parts.supply(handler) for moment, handler in _HANDLERS.items()}
        self._answer_git_hook = parts.supply(git.answer_git_hook)
        self._sessions = sessions
        self._guard = guard
        self._tasks = tasks
        self._needs_upkeep = needs_upkeep
        self._repairs = UntoldRepairs()

    async def answer(self, body: bytes) -> Answer:
        """Answer a shim's message within the hook's one deadline. It never raises."""
        deadline = anyio.current_time() + DAEMON_DEADLINE_SECONDS
        try:
            message = delivery.unpack(body)
            if message.host == git_hooks.HOST:
                return Answer(await self._answer_git_hook(git_hooks.read(message), deadline))
            event = translation.read(message)
            del message  # It holds a copy of the payload, which may be a large file.
            if event is None:
                return Answer(delivery.pack({}))
            return await self._answer_event(event, deadline)
        except (delivery.BadPayload, AxiomError) as error:
            _log.warning("A hook was skipped: %s", error)
            return skipped(str(error))
        except Exception as error:
            _log.exception("A hook failed")
            return skipped(f"it hit a bug ({type(error).__name__}). `axiomctl logs` has the details to report.")
        finally:
            if len(body) > _LARGE_MESSAGE_BYTES:
                self._needs_upkeep.set()

    async def _answer_event(self, event: Event, deadline: float) -> Answer:
        began = time.perf_counter()
        if event.session == PROBE_SESSION:
            return Answer(translation.write(event, await in_pool(before_tool.answer_probe, self._guard, event)))
        self._sessions.record_hook(event.host)
        event = self._sessions.table.attribute(event)
        location = self._locate(event)
        if location is None:
            return Answer(translation.write(event, Response(notice=self._notice_outside_projects(event))))

        reply = _Reply()
        response = await self._sessions.duplicates.handle_once(
            event, partial(self._handle, event, location, deadline, reply)
        )
        if event.moment == "pre-tool":
            self._sessions.stats.pre_tool_seconds.append(time.perf_counter() - began)
        return Answer(translation.write(event, response), reply.settle if reply.awaits_delivery else None)

    def _locate(self, event: Event) -> Location | None:
        """Return the checkout of a hook. A session stays in its project when the agent changes to a folder outside it."""
        session = self._sessions.table.get(event.session)
        other_folders = [session.location.root] if session else event.launch_folders
        return self._guard.registry.locate_first([event.cwd, *other_folders])

    def _notice_outside_projects(self, event: Event) -> str:
        """Return what to tell a person who may think that Axiom is at work here."""
        if event.moment == "session-start":
            return self._guard.registry.notice_if_moved(event.cwd)
        session = self._sessions.table.get(event.session)
        if session and event.moment in ("prompt", "pre-tool") and not os.path.isdir(session.location.root):
            return f"Axiom checked nothing, since {session.location.root} is gone. Start a session in its new place."
        return ""

    async def _handle(self, event: Event, location: Location, deadline: float, reply: "_Reply") -> Response:
        session = self._sessions.table.note_event(event, location)
        session.undelivered_notices += self._repairs.take()
        await self._sessions.restore(session)
        hook = Hook(event, session, deadline, is_ended=await self._is_ended(event))
        if not hook.is_ended:
            handoffs.begin(self._sessions, self._tasks, session)
        if installed.is_in_the_cloud():
            hook.inbox.send_once("cloud", _IN_THE_CLOUD)
        await comparisons.catch_up(hook, self._guard, self._sessions)
        response: Response = await self._handlers[event.moment](hook)
        after_stop.note(hook, response, self._sessions.store)
        self._sessions.save_leases()
        hook.answered.set()
        return reply.fill(hook, response)

    async def _is_ended(self, event: Event) -> bool:
        """Say whether a person has ended the session. Their next prompt, and nothing else, reopens it."""
        ended_sessions = self._guard.ended_sessions
        if not ended_sessions.has(event.session):
            return False
        if event.moment == "prompt" and not event.subagent and cues.typed_by_person(event.text):
            await in_pool(ended_sessions.reopen, event.session)
            return False
        return True


class _Reply:
    """What a hook's reply carries, kept until the shim says that it has passed the reply on."""

    def __init__(self) -> None:
        self._hook: Hook | None = None
        self._response = SILENCE
        self._parcel = Parcel(None, [])

    @property
    def awaits_delivery(self) -> bool:
        return self._hook is not None and (self._response != SILENCE or bool(self._hook.on_delivery))

    def fill(self, hook: Hook, response: Response) -> Response:
        """Return a handler's response with as much of what is waiting for the agent as it can carry."""
        event = hook.event
        session = hook.session
        if response.stop == "continue" and not event.abilities.can_extend_turn:
            hook.inbox.send(response.reason)
            response = Response(notice=response.notice)
        elif event.carries_context and not response.stop:
            self._parcel = hook.inbox.take()
            response = replace(response, context=self._parcel.text)
        if session.undelivered_notices:
            response = replace(response, notice=" ".join([*session.undelivered_notices, response.notice]).strip())
            session.undelivered_notices = []
        if response != SILENCE:
            response = without_secrets(response)
        self._hook = hook
        self._response = response
        return response

    def settle(self, is_delivered: bool) -> None:
        """Count the reply as told, or keep its text for the next hook."""
        hook = self._hook
        assert hook is not None
        hook.inbox.settle(self._parcel, is_delivered=is_delivered)
        if is_delivered:
            for action in hook.on_delivery:
                action()
            return
        if self._response.stop == "continue":
            hook.inbox.send(self._response.reason)
        if self._response.notice:
            hook.session.undelivered_notices.append(self._response.notice)
