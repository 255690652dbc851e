"""The dashboard's routes. The page's requests go to the daemon as they are; no operation is done here."""

from functools import partial
from pathlib import Path
from typing import Any

import anyio.to_thread
import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from axiom_client.connection import call
from axiom_client.errors import AxiomError, UsageError
from axiom_client.export import trail
from axiom_client.export.formats import WRITERS, zipped_madr
from axiom_client.protocol import (
    audit,
    browsing,
    capture,
    coordination,
    daemon,
    decision_requests,
    enforcement,
    memories,
    rules,
    sessions,
)
from axiom_client.protocol.exchange import GetBundle
from axiom_client.protocol.loose import explain

_STATIC = Path(__file__).with_name("static")
# Not the settings, imports or anything else that reads or runs what lies outside a project.
_OFFERED: dict[str, type[Any]] = {
    each.__name__: each
    for each in (
        *(audit.CountStops, audit.ExplainDecision, audit.QueryAudit, audit.VerifyAudit),
        *(browsing.AwaitChange, browsing.BrowseDecisions, browsing.EditDecision, browsing.GetGraph, browsing.GetSoul),
        *(
            browsing.ListCheckouts,
            browsing.ListVersions,
            capture.DecideProposal,
            daemon.GetStatus,
            enforcement.GetDrift,
        ),
        *(coordination.ChangeJob, coordination.ListJobs, coordination.ListLeases, coordination.ReleasePaths),
        *(coordination.PostNote, coordination.ReadNotepad, memories.ChangeMemory, memories.ListMemories),
        *(
            decision_requests.AddDecisions,
            decision_requests.Decide,
            decision_requests.GetAgenda,
            decision_requests.ListConflicts,
            decision_requests.Merge,
            decision_requests.Resolve,
        ),
        *(decision_requests.Restore, decision_requests.ShowDecision, rules.ListRules, rules.SwitchRules),
        enforcement.GetCodeFor,
        *(sessions.EndSession, sessions.ListHandoffs, sessions.ListSessions),
    )
}
_DOWNLOADS = {
    "csv": "decisions.csv",
    "pdf": "decisions.pdf",
    "json": "axiom.json",
    "guide": "onboarding.md",
    "madr": "adr.zip",
}
_MAX_BODY_BYTES = 1 << 20


async def _ask(request: Request) -> Response:
    """A failure is an ordinary answer too, for the page to show."""
    if (kind := _OFFERED.get(request.path_params["name"])) is None:
        return JSONResponse({"error": "The dashboard has no such request."}, 404)
    try:
        if not 0 < int(request.headers.get("content-length", 0)) <= _MAX_BODY_BYTES:
            raise UsageError(f"A request takes up to {_MAX_BODY_BYTES >> 20} MB.")
        asked = msgspec.json.decode(await request.body(), type=kind)
        asking = partial(call, asked, cwd=request.query_params.get("root") or "/")
        answer = {"result": await anyio.to_thread.run_sync(asking, abandon_on_cancel=True)}
    except msgspec.ValidationError as error:
        answer = {"error": str(explain(error, kind))}
    except (AxiomError, ValueError) as error:
        answer = {"error": str(error)}
    return Response(msgspec.json.encode(answer), media_type="application/json")


def _download(request: Request) -> Response:
    form = request.path_params["format"]
    headers = {"Content-Disposition": f'attachment; filename="{_DOWNLOADS.get(form, "audit.jsonl")}"'}
    if form == "audit":
        return StreamingResponse(trail.exported(), media_type="application/octet-stream", headers=headers)
    if form not in _DOWNLOADS:
        return JSONResponse({"error": "There is no such format."}, 404)
    try:
        bundle, _ = call(GetBundle(), cwd=request.query_params.get("root") or "/")
    except AxiomError as error:
        return JSONResponse({"error": str(error)}, 409)
    return Response(WRITERS.get(form, zipped_madr)(bundle), media_type="application/octet-stream", headers=headers)


def create(token: str) -> Starlette:
    page = (_STATIC / "index.html").read_text(encoding="utf-8").replace("STATIC/", f"/static/{token}/")
    routes = [
        Route("/", lambda _: HTMLResponse(page)),
        Route("/api/{name}", _ask, methods=["POST"]),
        Route("/download/{format}", _download),
        Mount(f"/static/{token}", StaticFiles(directory=_STATIC)),
    ]
    return Starlette(routes=routes)
