"""From a request's bytes to its reply's. One that fails, fails alone."""

import importlib
import logging
import pkgutil
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import anyio
import msgspec
from msgspec.structs import replace

from axiom_client import __version__
from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.browsing import AwaitChange
from axiom_client.protocol.daemon import ChangeSetting, SaveJudgeKey
from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.envelope import PROTOCOL, THIS_RELEASE, Envelope, Failure, Release, Reply, Request, is_newer
from axiom_client.protocol.loose import explain
from axiom_client.protocol.rules import ExplainCommand
from axiom_client.protocol.team import JoinTeam, PushToTeam
from axiom_client.protocol.tools import Tool
from axiom_daemon import requests
from axiom_daemon.guard import gates
from axiom_daemon.guard.guard import Guard
from axiom_daemon.requests.routing import ROUTES, Caller
from axiom_daemon.runtime.actions import Actions
from axiom_daemon.runtime.answers import Answer
from axiom_daemon.runtime.parts import Parts
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.secrets import redact, without_secrets
from axiom_daemon.services import callers, handoffs
from axiom_daemon.services.updates import NEWS_SECONDS, Updates
from axiom_daemon.sessions import mcp_callers
from axiom_daemon.sessions.session import Session
from axiom_daemon.wakeup import Wakeup

_log = logging.getLogger(__name__)
# A request that takes this long has used memory which is worth giving back.
_LONG_WORK_SECONDS = 0.25
_SESSION_ENDED = "The user ended this session from Axiom. Stop here, and wait for their next prompt."
# These need a secret as it is, and keep it out of what they store and answer themselves.
_UNREDACTED_REQUESTS = (AddDecisions, ChangeSetting, ExplainCommand, JoinTeam, PushToTeam, SaveJudgeKey)


def failure(message: str, *, usage: bool = False) -> Answer:
    reply = Reply(failure=Failure(redact(message), usage), version=__version__, is_slim=THIS_RELEASE.is_slim)
    return Answer(msgspec.json.encode(reply))


def _success(result: Any, settle: Callable[[bool], None] | None = None) -> Answer:
    return Answer(msgspec.json.encode(Reply(msgspec.Raw(msgspec.json.encode(result)))), settle)


class RequestDispatcher:
    def __init__(
        self,
        parts: Parts,
        sessions: LiveSessions,
        guard: Guard,
        updates: Updates,
        tasks: Tasks,
        actions: Actions,
        needs_upkeep: Wakeup,
    ) -> None:
        for module in pkgutil.iter_modules(requests.__path__):  # Importing a module puts its handlers in `ROUTES`.
            importlib.import_module(f"{requests.__name__}.{module.name}")
        self._handlers = {name: parts.supply(route.handler) for name, route in ROUTES.items()}
        self._sessions = sessions
        self._guard = guard
        self._updates = updates
        self._tasks = tasks
        self._actions = actions
        self._needs_upkeep = needs_upkeep

    async def answer(self, body: bytes, sender_pid: int) -> Answer:
        """Answer a request from the process `sender_pid`. It never raises."""
        began = time.monotonic()
        only_waits = False
        try:
            envelope, request = _decode(body)
            only_waits = isinstance(request, AwaitChange)
            if isinstance(request, Tool):
                return await self._answer_tool_call(envelope, request)
            return await self._answer_command(envelope, request, sender_pid)
        except AxiomError as error:
            return failure(str(error), usage=isinstance(error, UsageError))
        except Exception as error:
            _log.exception("A request failed")
            return failure(f"Axiom hit a bug ({type(error).__name__}). `axiomctl logs` has the details to report.")
        finally:
            if time.monotonic() - began > _LONG_WORK_SECONDS and not only_waits:
                self._needs_upkeep.set()

    async def _answer_command(self, envelope: Envelope, request: Request[Any], sender_pid: int) -> Answer:
        """Answer the CLI or the dashboard, which a person or an agent's shell may be running."""
        actor = await callers.identify(self._sessions, self._guard, sender_pid)
        caller = Caller(actor, envelope.cwd, self._guard.registry)
        if session := self._sessions.table.get(actor.session):
            self._refuse_if_ended(session)
        ROUTES[envelope.name].check_role(caller)
        if not isinstance(request, _UNREDACTED_REQUESTS):
            request = await in_pool(without_secrets, request)
        handle = partial(self._handlers[envelope.name], caller, request)
        if envelope.action:
            return _success(await self._actions.perform(envelope.action, handle))
        return _success(await handle())

    async def _answer_tool_call(self, envelope: Envelope, request: Tool) -> Answer:
        if envelope.agent is None:
            raise UsageError("A tool call must say which agent makes it.")
        registry = self._guard.registry
        actor, session = mcp_callers.identify(
            self._sessions.table, envelope.agent, lambda: registry.require(envelope.cwd)
        )
        caller = Caller(actor, session.location.root, registry)
        ROUTES[envelope.name].check_role(caller)
        if session.may_call_axiom_once:
            session.may_call_axiom_once = False
        else:
            self._refuse_if_ended(session)
        await self._sessions.restore(session)
        if not self._guard.ended_sessions.has(session.id):
            handoffs.begin(self._sessions, self._tasks, session)
        redacted = await in_pool(without_secrets, request)
        reply = await self._handlers[envelope.name](caller, redacted)
        if redacted is not request:
            reply = replace(reply, text=f"{reply.text}\nA secret in this call was redacted.")
        if session.abilities.context_at:
            return _success(reply)

        # No hook of this host's can speak to the model, so what is due goes with the reply.
        self._updates.remind_to_leave_a_note(session, actor)
        if updated := self._updates.start(session, actor, may_brief=False):
            with anyio.move_on_after(NEWS_SECONDS):
                await updated.wait()
        inbox = session.inbox(actor.subagent)
        parcel = inbox.take()
        reply = replace(reply, text=f"{reply.text}\n\n{redact(parcel.text)}".rstrip())
        return _success(reply, lambda is_delivered: inbox.settle(parcel, is_delivered=is_delivered))

    def _refuse_if_ended(self, session: Session) -> None:
        is_rule_off = gates.SESSION_ENDED in self._guard.disabled_rules.in_project(session.location.project)
        if self._guard.ended_sessions.has(session.id) and not is_rule_off:
            raise AxiomError(_SESSION_ENDED)


def _decode(body: bytes) -> tuple[Envelope, Request[Any]]:
    """Read a request. Raises AxiomError if it is malformed, or from a client that this daemon must not serve."""
    try:
        envelope = msgspec.json.decode(body, type=Envelope)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The request is malformed: {error}.") from error
    is_other_version = envelope.protocol != PROTOCOL or is_newer(envelope.version, __version__)
    must_refuse = is_other_version or Release(envelope.version, envelope.is_slim).replaces(THIS_RELEASE)
    if envelope.name not in ROUTES or (must_refuse and envelope.name != "Stop"):
        raise AxiomError(
            f"The running daemon ({__version__}) and this client are different versions. Use the newer installation."
        )
    request_type = ROUTES[envelope.name].request_type
    try:
        return envelope, msgspec.json.decode(envelope.body, type=request_type)
    except msgspec.ValidationError as error:
        raise explain(error, request_type) from error
