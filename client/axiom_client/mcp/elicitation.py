"""Putting a question to the person through the host, in either era of the protocol."""

from functools import partial
from typing import Any

import anyio.to_thread
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from msgspec.structs import replace

from axiom_client.connection import call
from axiom_client.protocol.tools import Question

_KEY = "ruling"


async def put_to_person(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams, question: Question
) -> str | types.InputRequiredResult:
    """What to tell the agent, which is nothing if no person answered; or the result that makes the host ask."""
    capabilities = context.session.client_capabilities
    if capabilities is None or capabilities.elicitation is None:
        return ""
    choice = {"type": "string", "title": "Your ruling", "enum": list(question.answers)}
    schema = {
        "type": "object",
        "properties": {"choice": choice, "note": {"type": "string", "title": "Why"}},
        "required": ["choice"],
    }
    if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        try:
            answer: object = await context.session.elicit_form(question.message, schema, context.request_id)
        except MCPError:
            return ""
    elif params.input_responses and params.request_state == question.fingerprint:
        answer = params.input_responses.get(_KEY)
    else:
        form = types.ElicitRequestFormParams(message=question.message, requested_schema=schema)
        return types.InputRequiredResult(
            input_requests={_KEY: types.ElicitRequest(params=form)}, request_state=question.fingerprint
        )
    # A headless host cancels or declines by itself, so only an accepted form is a person's answer.
    content = answer.content or {} if isinstance(answer, types.ElicitResult) and answer.action == "accept" else {}
    if (request := question.answers.get(str(content.get("choice")))) is None:
        return ""
    noted = replace(request, note=str(content.get("note") or ""))
    conflict = await anyio.to_thread.run_sync(partial(call, noted, cwd=question.root))
    kept = f": {conflict.winner} stands, and the other no longer binds" if conflict.winner else ""
    return f"The user answered. Conflict {conflict.id} is {conflict.state}{kept}. {conflict.leftovers}".strip()
