"""The hook at a turn's end. The turn goes on only for a required decision, unreviewed or broken, and once for each."""

from collections.abc import Set
from typing import NamedTuple

import anyio

from axiom_client.errors import AxiomError
from axiom_daemon.checks import changes as file_changes
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.result import CheckResult
from axiom_daemon.guard import gates
from axiom_daemon.guard.guard import Guard
from axiom_daemon.hooks import leases
from axiom_daemon.hooks.hook import Hook
from axiom_daemon.hooks.running_calls import finish_unreported_calls
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services.handoffs import update_from_git
from axiom_daemon.services.updates import Updates, review_reminder
from axiom_daemon.sessions import handoffs
from axiom_daemon.sessions.events import SILENCE, Response
from axiom_shims.location import Location

_MOST_LISTED = 10
_NOT_CHECKED = "Axiom has not checked this turn's changes against the decisions: {why} It will at the next turn's end."


class _Scan(NamedTuple):
    """One look at the uncommitted files, which serves both the checks and the handoff."""

    paths: list[str]
    result: CheckResult


async def turn_end(hook: Hook, guard: Guard, sessions: LiveSessions, updates: Updates, tasks: Tasks) -> Response:
    event = hook.event
    session = hook.session
    leases.notice_changes(sessions, hook)
    await finish_unreported_calls(hook, guard)
    session.handoff.is_mid_turn = False
    session.handoff.last_message = handoffs.clip(event.text) or session.handoff.last_message
    saved = tasks.spawn(sessions.save_handoff, session)

    # The files that git is left to list: none if the agent changed nothing.
    uncommitted: list[str] | None = None if session.has_acted else []
    response = SILENCE
    if not event.is_extended and not hook.is_ended:
        scan, notices = await _scan_if_needed(hook, guard)
        if scan:
            uncommitted = scan.paths
        response = _respond(hook, guard, updates, scan.result if scan else CheckResult([], []), notices)
    if not (response.stop and event.abilities.can_extend_turn):
        leases.end_turn(sessions, session)
    await hook.wait_briefly(saved)
    await hook.wait_briefly(tasks.spawn(update_from_git, sessions, session, uncommitted))
    return response


async def _scan_if_needed(hook: Hook, guard: Guard) -> tuple[_Scan | None, list[str]]:
    """Return the scan of a turn that changed something where checks are in force, and a notice if it could not be made."""
    session = hook.session
    if not session.has_acted:
        return None, []
    why = "that took too long."
    with anyio.CancelScope(deadline=hook.deadline):
        try:
            off = guard.disabled_rules.in_project(session.location.project)
            scan = await in_pool(_scan, guard, session.location, session.handoff.started, off)
        except AxiomError as error:
            why = str(error)
        else:
            session.has_acted = False
            return scan, []
    return None, [_NOT_CHECKED.format(why=why)]


def _scan(guard: Guard, location: Location, since: str, off: Set[str]) -> _Scan | None:
    check_set = guard.enforcer.checks(location)
    if not check_set.checks or not location.git_dir:
        return None
    changes = file_changes.since(location.root)
    return _Scan(
        [change.path for change in changes], gates.uncommitted_breaches(check_set, location.root, changes, since, off)
    )


def _respond(hook: Hook, guard: Guard, updates: Updates, result: CheckResult, notices: list[str]) -> Response:
    reasons = _unreviewed(hook, updates)
    tolerated = hook.session.warned_of | guard.allowed_breaches.of(hook.session.id)
    breaches = _take_unraised(hook, result.breaches, tolerated)
    lines = [f"Axiom: {breach.path}:{breach.line}: {breach}" for breach in breaches[:_MOST_LISTED]]
    if any(breach.check.enforcement == "required" for breach in breaches):
        reasons += [*lines, "That got in without passing a check. Take it out, or tell the user."]
    elif lines:
        hook.inbox.send("\n".join(lines))
        notices = notices + lines
    for problem in result.unchecked[:_MOST_LISTED]:
        if not hook.inbox.has_been_told(f"unchecked {problem}"):
            hook.inbox.mark_told(f"unchecked {problem}")
            notices = [*notices, f"Axiom could not check {problem}"]
    return Response(notice="\n".join(notices), stop="continue" if reasons else "", reason="\n".join(reasons))


def _unreviewed(hook: Hook, updates: Updates) -> list[str]:
    """Return a reminder of the required decisions that the agent has not reviewed, unless a turn went on for them."""
    inbox = hook.inbox
    owed = updates.owed_reviews(hook.session, inbox)
    required = [record for record in owed if record.is_required and not inbox.has_been_told(f"extend {record.key}")]
    if not required:
        return []
    inbox.mark_told(*(f"extend {record.key}" for record in required))
    return [review_reminder(required)]


def _take_unraised(hook: Hook, breaches: list[Breach], tolerated: Set[tuple[str, str]]) -> list[Breach]:
    """Return the breaches that the session has not been told of, one for each check and file, and mark them as told."""
    inbox = hook.session.inbox()
    unraised = []
    for breach in breaches:
        topic = f"breach {breach.check} {breach.path}"
        is_tolerated = (breach.check.decision, str(breach.check)) in tolerated
        if not is_tolerated and not inbox.has_been_told(topic):
            inbox.mark_told(topic)
            unraised.append(breach)
    return unraised
