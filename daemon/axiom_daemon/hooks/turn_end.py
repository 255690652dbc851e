"""The hook at a turn's end. The turn goes on only for a required decision, unheard, unreviewed or broken, and once for each."""

import contextlib
from functools import partial

import anyio

from axiom_client.errors import AxiomError
from axiom_client.text import counted
from axiom_daemon.checks import changes
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change
from axiom_daemon.decisions.lines import byte_size
from axiom_daemon.enforcement.open_breaches import BreachKey
from axiom_daemon.enforcement.work_scan import Sighting
from axiom_daemon.guard import blocks
from axiom_daemon.guard.guard import Guard
from axiom_daemon.hooks import leases
from axiom_daemon.hooks.bearing import Bearing
from axiom_daemon.hooks.hook import Hook
from axiom_daemon.hooks.running_calls import check_work, finish_unreported_calls
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services import turn_changes, whole_work
from axiom_daemon.services.agent_work import TurnCheck, line_of
from axiom_daemon.services.handoffs import update_from_git
from axiom_daemon.services.judged_turns import queue_turn
from axiom_daemon.services.updates import Updates, review_reminder
from axiom_daemon.sessions import handoffs
from axiom_daemon.sessions.events import SILENCE, Response

_MOST_LISTED = 10
_NOT_CHECKED = "Axiom has not checked this turn's changes against the decisions: {why} It will at the next turn's end."
_TAKE_IT_OUT = "That got in without passing a check, and stops commits and pushes. Take it out, or tell the user."


async def turn_end(
    hook: Hook,
    guard: Guard,
    sessions: LiveSessions,
    projects: OpenProjects,
    updates: Updates,
    bearing: Bearing,
    tasks: Tasks,
) -> Response:
    event = hook.event
    session = hook.session
    leases.notice_changes(sessions, hook)
    await finish_unreported_calls(hook, guard)
    session.handoff.is_mid_turn = False
    session.handoff.last_message = handoffs.clip(event.text) or session.handoff.last_message
    saved = tasks.spawn(sessions.save_handoff, session)

    # None while git has yet to list them.
    uncommitted: list[Change] | None = None if session.has_acted else []
    checks, notices = await _check_turn(hook, guard, sessions)
    may_extend = not event.is_extended and not hook.is_ended
    reasons = _unreviewed(hook, updates) if may_extend else []
    for check in checks:
        if check.root == session.location.root:
            uncommitted = check.uncommitted
        if may_extend:
            reasons += await _raise_required(hook, guard, check)
        if may_extend and event.abilities.can_extend_turn:
            reasons += _raise_undone(hook, check)
        notices += _notices(hook, check) + _undone_notices(hook, check, is_raised=bool(reasons))
    mark = session.turn_mark
    uncommitted = await _rank_unseen_changes(hook, bearing, uncommitted)
    if mark and projects.judge.is_on:
        await hook.wait_briefly(tasks.spawn(queue_turn, projects, session.id, session.location, mark, uncommitted))
    if may_extend and event.abilities.can_extend_turn:
        reasons += _take_unheard_required(hook, byte_size(reasons))

    if not (reasons and event.abilities.can_extend_turn):
        leases.end_turn(sessions, session)
    await hook.wait_briefly(saved)
    uncommitted_paths = None if uncommitted is None else [change.path for change in uncommitted]
    await hook.wait_briefly(tasks.spawn(update_from_git, sessions, session, uncommitted_paths))
    if not reasons and not notices:
        return SILENCE
    return Response(notice="\n".join(notices), stop="continue" if reasons else "", reason="\n".join(reasons))


async def _check_turn(hook: Hook, guard: Guard, sessions: LiveSessions) -> tuple[list[TurnCheck], list[str]]:
    """Return the check of each checkout that the turn may have changed, or a notice that it could not be made."""
    why = "that took too long."
    with anyio.CancelScope(deadline=hook.deadline):
        try:
            checks = await check_work(hook.session, guard, sessions)
            notices = await _unchecked_without_git(hook, guard)
        except AxiomError as error:
            why = str(error)
        else:
            hook.session.has_acted = False
            return checks, notices
    return [], [_NOT_CHECKED.format(why=why)]


async def _unchecked_without_git(hook: Hook, guard: Guard) -> list[str]:
    """Return a notice, once in a session, of the checks that a project with no git cannot be held to."""
    session = hook.session
    if session.location.git_dir or not session.has_acted or hook.inbox.has_been_told("no git"):
        return []
    check_ids = await in_pool(whole_work.ids_needing_git, guard, session.location)
    if not check_ids:
        return []
    hook.inbox.mark_told("no git")
    return [f"Axiom cannot tell what changed without git, so it could not check {', '.join(check_ids[:_MOST_LISTED])}."]


async def _rank_unseen_changes(hook: Hook, bearing: Bearing, uncommitted: list[Change] | None) -> list[Change] | None:
    """Queue what bears on the turn's changes that no hook saw. Returns the uncommitted changes, if they are now known."""
    session = hook.session
    mark = session.turn_mark
    if mark and session.location.git_dir and bearing.has_something_to_tell(hook):
        with anyio.CancelScope(deadline=hook.deadline), contextlib.suppress(AxiomError):  # It is only advice.
            if uncommitted is None:
                uncommitted = await in_pool(changes.since, session.location.root)
            await bearing.at_turn_end(hook, await in_pool(turn_changes.since, session.location, mark, uncommitted))
    session.forget_turn()
    return uncommitted


def _take_unheard_required(hook: Hook, used_bytes: int) -> list[str]:
    """Return the waiting messages that name a required decision which bears on the turn's changes."""
    messages = hook.inbox.take_those_that_extend_the_turn(used_bytes)
    hook.on_delivery += [message.on_delivery for message in messages]
    return [message.text for message in messages]


def _unreviewed(hook: Hook, updates: Updates) -> list[str]:
    """Return a reminder of the required decisions that the agent has not reviewed, unless a turn went on for them."""
    inbox = hook.inbox
    owed = updates.owed_reviews(hook.session, inbox)
    required = [record for record in owed if record.is_required and not inbox.has_been_told(f"extend {record.key}")]
    if not required:
        return []
    inbox.mark_told(*(f"extend {record.key}" for record in required))
    return [review_reminder(required)]


async def _raise_required(hook: Hook, guard: Guard, check: TurnCheck) -> list[str]:
    """Return why the turn must go on: the required decisions' breaches that have not extended a turn of this session."""
    by_key = {BreachKey.of(sighting.breach): sighting for sighting in _required(check)}
    if not by_key:
        return []
    newly_raised = await in_pool(guard.work.mark_raised, check.root, hook.session.id, by_key.keys())
    unraised = [sighting for key, sighting in by_key.items() if key in newly_raised]
    if not unraised:
        return []
    _audit_extension(hook, [sighting.breach for sighting in unraised])
    lines = [line_of(sighting) for sighting in unraised[:_MOST_LISTED]]
    if len(unraised) > _MOST_LISTED:
        lines.append(f"`axiomctl drift` lists the other {len(unraised) - _MOST_LISTED}.")
    return [*lines, _TAKE_IT_OUT]


def _raise_undone(hook: Hook, check: TurnCheck) -> list[str]:
    """Return what required decisions ask of the turn as a whole, and it has not done."""
    required = [breach for breach in check.undone if breach.check.enforcement == "required"]
    if required:
        _audit_extension(hook, required)
    return _lines_for(required)


def _undone_notices(hook: Hook, check: TurnCheck, *, is_raised: bool) -> list[str]:
    """Return all that the turn has left undone, for the person, and queue for the agent what it is not told now."""
    if untold := [breach for breach in check.undone if not is_raised or breach.check.enforcement != "required"]:
        hook.inbox.send("\n".join(_lines_for(untold)))
    return _lines_for(check.undone)


def _lines_for(breaches: list[Breach]) -> list[str]:
    first_of_each_check = {breach.check: breach for breach in reversed(breaches)}.values()
    return [f"Axiom: {breach.with_place()}" for breach in reversed(first_of_each_check)][:_MOST_LISTED]


def _audit_extension(hook: Hook, breaches: list[Breach]) -> None:
    event = blocks.turn_extended_event(hook.session.location.project, hook.event.actor, breaches)
    hook.on_delivery.append(partial(blocks.keep, event))


def _required(check: TurnCheck) -> list[Sighting]:
    return [sighting for sighting in check.sightings if sighting.breach.check.enforcement == "required"]


def _notices(hook: Hook, check: TurnCheck) -> list[str]:
    """Return what the person is told: each open breach, and once each advisory breach and unchecked file."""
    notices = _open_breach_notices(check)
    if advisory := _take_advisory(hook, check.sightings):
        hook.inbox.send("\n".join(advisory))
        notices += advisory
    for problem in check.unchecked[:_MOST_LISTED]:
        if not hook.inbox.has_been_told(f"unchecked {problem}"):
            hook.inbox.mark_told(f"unchecked {problem}")
            notices.append(f"Axiom could not check {problem}")
    return notices


def _open_breach_notices(check: TurnCheck) -> list[str]:
    by_code: dict[str, list[Sighting]] = {}
    for sighting in _required(check):
        by_code.setdefault(BreachKey.of(sighting.breach).code_in(check.root), []).append(sighting)
    notices = []
    for code, (first, *others) in by_code.items():
        elsewhere = f" So it is in {counted(len(others), 'other file')}." if others else ""
        notices.append(f"{line_of(first)}{elsewhere} To keep it, run `axiomctl allow {code}`.")
    return notices[:_MOST_LISTED]


def _take_advisory(hook: Hook, sightings: list[Sighting]) -> list[str]:
    """Return a line for each advisory breach that the session has not heard of, and mark them as told."""
    inbox = hook.session.inbox()
    lines = []
    for sighting in sightings:
        breach = sighting.breach
        topic = f"breach {breach.check} {breach.path}"
        was_warned_of = (breach.check.decision, str(breach.check)) in hook.session.warned_of
        if breach.check.enforcement == "advisory" and not was_warned_of and not inbox.has_been_told(topic):
            inbox.mark_told(topic)
            lines.append(line_of(sighting))
    return lines[:_MOST_LISTED]
