"""The gates: what stops a call because of where its session stands, whatever the call does."""

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Problem
from axiom_daemon.decisions.lines import conflict_line
from axiom_daemon.guard import decisions
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.guard import Guard
from axiom_shims.location import Location

SESSION_ENDED = "session-ended"


def session_ended(tool_name: str) -> Objection:
    reason = "The user ended this session from Axiom."
    return Objection(SESSION_ENDED, "deny", tool_name, reason, "Stop here, and wait for their next prompt.")


def not_briefed(tool_name: str) -> Objection:
    reason = "This project wants its decisions read before any other tool is used."
    return Objection("context-gate", "deny", tool_name, reason, "Call get_project_context, then try again.")


def open_conflicts(guard: Guard, location: Location, session: str) -> list[Objection]:
    """Return the commit gate's objections: one for each open conflict that the session must answer for."""
    try:
        blocking = guard.enforcer.blocking_conflicts(location, session)
    except AxiomError as error:
        return [decisions.unchecked(Problem("git commit", None, str(error)))]
    objections = []
    for conflict, ways_out in blocking:
        reason = f"Your decision is in an open conflict. {conflict_line(conflict).removeprefix('- ')}"
        advice = f"Ask the user which to keep; or {'; or '.join(ways_out)}."
        objections.append(Objection("conflict-gate", "deny", "git commit", reason, advice))
    return objections
