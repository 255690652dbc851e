"""Working out who has sent a request that is not an MCP call: a person, or an agent through its shell."""

from axiom_daemon.actor import PERSON, Actor
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.shell_calls import ShellCall
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.sessions.process import ancestry_of


async def identify(sessions: LiveSessions, guard: Guard, pid: int) -> Actor:
    """Return the agent whose shell command the process `pid` belongs to, or else the person."""
    calls = guard.shell_calls.recent()
    for session in sessions.table.all():
        calls += session.shell_calls
    if not calls:
        return PERSON
    return await in_pool(_sender_among, calls, pid)


def _sender_among(calls: list[ShellCall], pid: int) -> Actor:
    ancestry = ancestry_of(pid)
    for call in sorted(calls, key=lambda call: call.began, reverse=True):
        if call.started(ancestry):
            return call.actor
    return PERSON
