"""Putting a question to the person through the host, in either era of the protocol.

Under the older versions the server sends the host a form and waits. Under the modern versions the server returns the form
as the tool's result, and the host repeats the call with the answer.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import anyio.to_thread
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from msgspec.structs import replace

from axiom_client.connection import call
from axiom_client.protocol.decisions import Rewording
from axiom_client.protocol.tools import Question

_FORM_NAME = "ruling"


async def put_to_person(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams, question: Question
) -> str | types.InputRequiredResult:
    """Ask the person for a ruling, and carry the ruling out. Raises AxiomError if the daemon refuses it.

    Returns what to tell the agent, which is nothing if no person answered; or the result that makes the host ask.
    """
    capabilities = context.session.client_capabilities
    if capabilities is None or capabilities.elicitation is None:
        return ""
    schema = _form_schema(question)
    if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        try:
            answer = await context.session.elicit_form(question.message, schema, context.request_id)
        except MCPError:
            return ""
        return await _carry_out(question, answer)
    if params.input_responses and params.request_state == question.fingerprint:
        return await _carry_out(question, params.input_responses.get(_FORM_NAME))
    form = types.ElicitRequestFormParams(message=question.message, requested_schema=schema)
    return types.InputRequiredResult(
        input_requests={_FORM_NAME: types.ElicitRequest(params=form)}, request_state=question.fingerprint
    )


def _form_schema(question: Question) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {
            "choice": {"type": "string", "title": "Your ruling", "enum": list(question.answers)},
            "note": {"type": "string", "title": "Why"},
            "paths": {"type": "string", "title": "For an exception or an amendment: new paths, with spaces between"},
            "title": {"type": "string", "title": "For an amendment: the new title"},
            "rationale": {"type": "string", "title": "For an amendment: the new rationale"},
        },
        "required": ["choice"],
    }


async def _carry_out(question: Question, answer: object) -> str:
    """Send the daemon the ruling that the person chose, and return what to tell the agent."""
    # A headless host cancels or declines by itself, so only an accepted form is a person's answer.
    if not isinstance(answer, types.ElicitResult) or answer.action != "accept":
        return ""
    form = answer.content or {}
    request = question.answers.get(str(form.get("choice")))
    if request is None:
        return ""
    request = replace(request, note=str(form.get("note") or ""), rewording=_rewording_in(form))
    conflict = await anyio.to_thread.run_sync(partial(call, request, cwd=question.root))
    outcome = f"Conflict {conflict.id} is {conflict.state}"
    if conflict.winner:
        outcome += f": {conflict.winner} stands, and the other no longer binds"
    sentences = [f"The user answered. {outcome}.", conflict.effect, conflict.dropped, conflict.leftovers]
    return " ".join(sentence for sentence in sentences if sentence)


def _rewording_in(form: Mapping[str, object]) -> Rewording:
    """Return the new words in a form. A field that was left empty changes nothing."""
    paths = str(form.get("paths") or "").split()
    title = str(form.get("title") or "").strip()
    rationale = str(form.get("rationale") or "").strip()
    return Rewording(title=title or None, rationale=rationale or None, paths=tuple(paths) or None)
