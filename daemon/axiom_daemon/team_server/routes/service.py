"""Health, metrics, and how to sign in."""

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import Response

from axiom_client.protocol.team import SignIn
from axiom_daemon.store.postgres import projects
from axiom_daemon.team_server.batches import Database
from axiom_daemon.team_server.grants import Need
from axiom_daemon.team_server.refusals import no_provider
from axiom_daemon.team_server.routing import Call, plain
from axiom_daemon.team_server.telemetry import Metrics


@plain("GET", "/healthz", Need.NOTHING)
async def health(call: Call, database: Database) -> dict[str, str]:
    """Answer 200 if the database does, and 503 if not."""
    await database.run(projects.check_health)
    return {"status": "ok"}


@plain("GET", "/metrics", Need.OVERSEER)
async def show_metrics(call: Call, metrics: Metrics) -> Response:
    return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)


@plain("GET", "/v1/sign-in", Need.NOTHING)
async def sign_in(call: Call) -> SignIn:
    open_id = call.options.open_id
    if open_id is None or not open_id.client_id:
        return SignIn()
    return SignIn(open_id.issuer, open_id.client_id, call.options.url)


@plain("GET", "/.well-known/oauth-protected-resource/mcp", Need.NOTHING)
async def protected_resource(call: Call) -> dict[str, object]:
    """Tell an MCP client where to get a token, as RFC 9728 describes."""
    open_id = call.options.open_id
    if open_id is None:
        raise no_provider()
    return {
        "resource": f"{call.options.url}/mcp",
        "resource_name": "Axiom",
        "authorization_servers": [open_id.issuer],
        "bearer_methods_supported": ["header"],
    }
