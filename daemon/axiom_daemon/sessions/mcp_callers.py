"""Working out which session, and which of its agents, an MCP call belongs to. Used only on the event loop."""

from collections.abc import Callable

from axiom_client.protocol.envelope import AgentCall
from axiom_daemon.actor import Actor
from axiom_daemon.sessions.process import process_of
from axiom_daemon.sessions.session import Session
from axiom_daemon.sessions.table import SessionTable
from axiom_shims.location import Location

# By the name that each gives itself to an MCP server.
_HOSTS = {
    "claude-code": "claude",
    "codex-mcp-client": "codex",
    "gemini-cli-mcp-client": "gemini",
    "copilot-cli": "copilot",
    "@cline/core": "cline",
}


def identify(table: SessionTable, call: AgentCall, locate: Callable[[], Location]) -> tuple[Actor, Session]:
    """Return who makes an MCP call. An agent whose host runs no hooks gets a session in the checkout `locate()`."""
    actor = _announcer_of(table, call) or _host_of(table, call)
    if actor is None:
        host = _HOSTS.get(call.client, call.client[:40] or "agent")
        actor = Actor(host, call.session or f"mcp-{call.bridge}")
    session = table.get(actor.session)
    if session and session.parent_pid:
        return actor, session

    location = locate()
    session = table.get_or_add(actor.session, actor.host, location)
    session.location = location
    if not session.process.pid:
        session.process = process_of(call.pid)
        session.handoff.is_mid_turn = False
    session.note_activity(actor.subagent)
    return actor, session


def _announcer_of(table: SessionTable, call: AgentCall) -> Actor | None:
    """Return whose pre-tool hook saw the call: under the same id or, failing that, with the same arguments."""
    if call.tool_use_id:
        return next((seen.actor for seen in table.announced_calls if seen.use_id == call.tool_use_id), None)
    from_this_host = []
    from_any_process = []
    for seen in table.announced_calls:
        session = table.get(seen.actor.session)
        if session is None or seen.signature != call.signature:
            continue
        if session.process.pid in call.ancestors:
            from_this_host.append(seen)
        elif not session.abilities.is_one_process:
            from_any_process.append(seen)
    candidates = from_this_host or from_any_process
    if not candidates:
        return None
    table.announced_calls.remove(candidates[0])
    return candidates[0].actor


def _host_of(table: SessionTable, call: AgentCall) -> Actor | None:
    """Return the session that the call names, or else the latest of the host that the bridge descends from.

    The session id in the bridge's environment is no use: it goes stale after `/clear` and is wrong after `--continue`.
    """
    if call.session:
        named = table.get(call.session)
        return Actor(named.host, named.id, call.subagent) if named else None
    for pid in call.ancestors:
        for session in reversed(table.all()):
            if session.process.pid == pid and session.parent_pid:
                return Actor(session.host, session.id)
    return None
