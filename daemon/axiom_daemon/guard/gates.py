"""The gates: what stops a call because of where its session stands, whatever the call does."""

from collections.abc import Container
from datetime import datetime

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks import changes as file_changes
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.result import CheckResult
from axiom_daemon.decisions.lines import conflict_line
from axiom_daemon.guard import decisions
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.guard import Guard
from axiom_daemon.stamps import stamp_of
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


def changed_since(root: str, paths: list[str], moment: str) -> list[str]:
    """Return those of a checkout's files that were last written after a time."""
    return [path for path in paths if _is_written_since(f"{root}/{path}", moment)]


def _is_written_since(path: str, moment: str) -> bool | None:
    """Say whether a file was last written after a time; None if there is no file of that name."""
    stamp = stamp_of(path)
    if stamp is None:
        return None
    return stamp[0] >= datetime.fromisoformat(moment).timestamp() * 1e9


def uncommitted_breaches(
    check_set: CheckSet, root: str, changes: list[file_changes.Change], since: str, off: Container[str]
) -> CheckResult:
    """Return what breaks a decision in the files changed since a time: what got in where no hook could see it."""
    # A name that is not UTF-8 is listed in a printable form, under which no file is found. Such a file is checked too.
    recent = [change for change in changes if _is_written_since(f"{root}/{change.path}", since) is not False]
    result = file_changes.check(check_set, root, recent)
    breaches = [
        breach
        for breach in result.breaches
        if breach.check.decision not in off and breach.check.enforcement != "informational"
    ]
    return result._replace(breaches=breaches)
