"""`axiom-mcp`. It keeps no state and connects for each call, so it starts without the daemon and outlives it."""

import argparse
import os
from functools import partial
from typing import Any

import anyio
import anyio.to_thread
import mcp_types as types
import msgspec
import psutil
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from axiom_client import __version__
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.mcp.elicitation import put_to_person
from axiom_client.mcp.schemas import description_of, schema_of
from axiom_client.nested import text_at
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.loose import explain
from axiom_client.protocol.tools import READ_ONLY, TOOLS, ToolReply, own_arguments, signature
from axiom_shims.location import find_project, registered_projects

_INSTRUCTIONS = (
    "Axiom holds this project's decisions. Before choosing a library or a design, call query_decisions. "
    "When you make a choice that later sessions should keep to, call add_decision, then answer its reply with "
    "review_decision. If you have not seen an Axiom briefing in this session, call get_project_context first."
)
_BRIDGE = os.urandom(6).hex()
# The host is the parent, or sits behind a launcher or two. Further up are terminals that other hosts share.
_ANCESTORS = 3


async def _list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
    tools = [
        types.Tool(
            name=name,
            description=description_of(tool),
            input_schema=schema_of(tool),
            annotations=types.ToolAnnotations(read_only_hint=True) if name in READ_ONLY else None,
        )
        for name, tool in TOOLS.items()
    ]
    return types.ListToolsResult(tools=tools)


def _agent_call(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> AgentCall:
    meta, client = dict(context.meta or {}), context.session.client_params
    session, thread = text_at(meta, "sessionId"), text_at(meta, "threadId")  # Codex's.
    return AgentCall(
        client.client_info.name if client else "",
        _BRIDGE,
        text_at(meta, "claudecode/toolUseId") or text_at(meta, "callId"),
        tuple(process.pid for process in psutil.Process().parents()[:_ANCESTORS]),
        os.getpid(),
        signature(params.name, params.arguments or {}),
        session,
        thread if thread != session else "",
    )


async def _call_tool(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    try:
        if params.name not in TOOLS:
            raise AxiomError(f"There is no tool `{params.name}`. The tools are: {', '.join(TOOLS)}.")
        request = msgspec.convert(own_arguments(params.arguments or {}), TOOLS[params.name], strict=False)
        reply = await anyio.to_thread.run_sync(
            partial(call, request, agent=_agent_call(context, params)), abandon_on_cancel=True
        )
        if reply.question:
            outcome = await put_to_person(context, params, reply.question)
            if isinstance(outcome, types.InputRequiredResult):
                return outcome
            reply = ToolReply(outcome) if outcome else reply
    except msgspec.ValidationError as error:
        reply = ToolReply(
            f"{explain(error, TOOLS[params.name])} Nothing was changed; correct it and call again.", is_error=True
        )
    except AxiomError as error:
        reply = ToolReply(str(error), is_error=True)
    return types.CallToolResult(content=[types.TextContent(type="text", text=reply.text)], is_error=reply.is_error)


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="axiom-mcp", description="Axiom's MCP server, over standard input and output."
    )
    parser.add_argument("--only-in-projects", action="store_true", help="offer no tools when started outside a project")
    server: Server[Any] = Server("axiom", version=__version__)
    if not parser.parse_args().only_in_projects or find_project(os.curdir, registered_projects()):
        server = Server(
            "axiom", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=_list_tools, on_call_tool=_call_tool
        )
    anyio.run(_serve, server)
