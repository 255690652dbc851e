"""From a request's bytes to its reply's. One that fails, fails alone."""

import importlib
import logging
import pkgutil
from typing import Any

import msgspec
from msgspec.structs import replace

from axiom_client import __version__
from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.envelope import PROTOCOL, Envelope, Failure, Reply, is_newer
from axiom_client.protocol.loose import explain
from axiom_client.protocol.tools import Tool
from axiom_daemon import api
from axiom_daemon.actor import PERSON
from axiom_daemon.api.core import Core
from axiom_daemon.api.informing import keep_informed
from axiom_daemon.api.routing import ROUTES, Call
from axiom_daemon.secrets import redact

_log = logging.getLogger(__name__)
# Importing a module of handlers puts them in `ROUTES`.
for _module in pkgutil.iter_modules(api.__path__):
    importlib.import_module(f"{api.__name__}.{_module.name}")


def failure(message: str, *, usage: bool = False) -> bytes:
    return msgspec.json.encode(Reply(failure=Failure(redact(message), usage), version=__version__))


async def answer_request(core: Core, body: bytes) -> bytes:
    try:
        result = await _handle(core, body)
        return msgspec.json.encode(Reply(msgspec.Raw(msgspec.json.encode(result))))
    except AxiomError as error:
        return failure(str(error), usage=isinstance(error, UsageError))
    except Exception as error:
        _log.exception("A request failed")
        return failure(f"Axiom hit a bug ({type(error).__name__}). `axiomctl logs` has the details to report.")


async def _handle(core: Core, body: bytes) -> Any:
    try:
        envelope = msgspec.json.decode(body, type=Envelope)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The request is malformed: {error}.") from error
    is_foreign = envelope.protocol != PROTOCOL or is_newer(envelope.version, __version__)
    if envelope.name not in ROUTES or (is_foreign and envelope.name != "Stop"):
        raise AxiomError(
            f"The running daemon ({__version__}) and this client are different versions. Use the newer installation."
        )
    request_type, handler = ROUTES[envelope.name]
    try:
        request = msgspec.json.decode(envelope.body, type=request_type)
    except msgspec.ValidationError as error:
        raise explain(error, request_type) from error
    if not isinstance(request, Tool):
        return await handler(Call(core, envelope.cwd, PERSON), request)
    if envelope.agent is None:
        raise UsageError("A tool call must say which agent makes it.")
    actor, session = core.table.identify(envelope.agent, lambda: core.registry.require(envelope.cwd))
    reply = await handler(Call(core, session.location.root, actor), request)
    if session.abilities.context_at:
        return reply
    # No hook of this host's can speak to the model, so what is due goes with the reply.
    await keep_informed(core, session, actor, may_brief=False, may_remind=False)
    return replace(reply, text=f"{reply.text}\n\n{session.audience(actor.subagent).take()}".rstrip())
