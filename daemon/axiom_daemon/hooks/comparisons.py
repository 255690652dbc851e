"""Comparing the records with how they stood before a call: at its post-tool hook, and later where that is too soon."""

from typing import NamedTuple

import anyio

from axiom_daemon.enforcement import tampering
from axiom_daemon.enforcement.stored_baselines import BaselineFile
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.hooks.hook import Hook
from axiom_daemon.projects.agent_edits import Refusal
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services import finished_calls
from axiom_daemon.sessions.events import Event
from axiom_daemon.sessions.session import Session

# A turn that was interrupted has no last hook.
_SILENT_SECONDS = 120
_HEAD_START_SECONDS = 0.05


class Comparison(NamedTuple):
    call: tampering.FinishedCall
    baseline: tampering.Baseline
    refusals: list[Refusal]
    is_still_running: bool


async def store_baseline(hook: Hook, baseline: tampering.Baseline) -> None:
    """Keep the session's file of how the records stood up to date, in case this daemon does not see the call end."""
    session = hook.session
    if not baseline.is_same_as(session.stored_baseline):
        await in_pool(BaselineFile(session.id, baseline.location).save, baseline)
        session.stored_baseline = baseline


async def forget_baseline(hook: Hook) -> None:
    """Make sure that a call which acts for a person is compared with no earlier call's baseline."""
    session = hook.session
    session.stored_baseline = None
    session.background_call = None
    await in_pool(BaselineFile(session.id, session.location).delete)


def compare(
    guard: Guard, event: Event, call: ParsedCall, in_memory: tampering.Baseline | None, *, is_new_to_daemon: bool
) -> Comparison | None:
    """Account for a finished call. Runs in the pool.

    A stored baseline comes first, because a daemon that was frozen takes its own only after the call has run.
    """
    stored = finished_calls.stored_baseline(guard, event, call, or_latest=is_new_to_daemon and in_memory is None)
    baseline = stored or in_memory
    if baseline is None:
        return None
    finished = finished_calls.describe(guard, event, call, baseline.location)
    refusals = tampering.account_for_call(guard.enforcer, guard.policies, finished, baseline)
    return Comparison(finished, baseline, refusals, finished_calls.may_change_records_later(event, call))


def follow_up(hook: Hook, guard: Guard, sessions: LiveSessions, tasks: Tasks, comparison: Comparison) -> None:
    """Report what a comparison refused, and arrange for whatever it could not yet see."""
    _report(hook.session, hook.event.subagent, comparison.refusals)
    if comparison.is_still_running:
        hook.session.background_call = (comparison.call, comparison.baseline)
    if comparison.call.may_edit_records and comparison.baseline.has_too_many_files:
        sessions.comparisons.append(tasks.spawn(_compare_after_reply, hook, guard, comparison))


async def _compare_after_reply(hook: Hook, guard: Guard, comparison: Comparison) -> None:
    """Compare every record. That would slow the hook's own work, so it lets that go first."""
    await hook.wait_for(hook.answered, _HEAD_START_SECONDS)
    await _compare_all(hook.session, hook.event.subagent, guard, comparison.call, comparison.baseline)


async def catch_up(hook: Hook, guard: Guard, sessions: LiveSessions) -> None:
    """Before a hook is handled, finish the comparisons that its verdict may depend on."""
    moment = hook.event.moment
    if moment == "prompt":  # The person has had their turn, and may have edited.
        hook.session.background_call = None
    watched = [
        session for session in sessions.table.in_project(hook.session.location.project) if session.background_call
    ]
    if not sessions.comparisons and not watched:
        return
    with anyio.CancelScope(deadline=hook.deadline):
        for running in list(sessions.comparisons):
            await running.wait()
        sessions.comparisons = [running for running in sessions.comparisons if not running.is_set()]
        for session in watched:
            await _compare_background_call(session, guard, is_live=sessions.table.is_live(session, _SILENT_SECONDS))
    if moment == "turn-end":
        hook.session.background_call = None


async def _compare_background_call(session: Session, guard: Guard, *, is_live: bool) -> None:
    """Account for what a script that the session left running has done since the last hook."""
    if not is_live:
        session.background_call = None
    if session.background_call is None:
        return
    call, baseline = session.background_call
    await _compare_all(session, "", guard, call, baseline)
    renewed = await in_pool(_renewed, guard, baseline)
    if session.background_call is not None:
        session.background_call = (call, renewed)


def _renewed(guard: Guard, baseline: tampering.Baseline) -> tampering.Baseline:
    return tampering.baseline(guard.enforcer, guard.policies.of(baseline.location).policy, baseline.location)


async def _compare_all(
    session: Session, subagent: str, guard: Guard, call: tampering.FinishedCall, baseline: tampering.Baseline
) -> None:
    refusals = await in_pool(
        tampering.account_for_call, guard.enforcer, guard.policies, call, baseline, compares_all=True
    )
    _report(session, subagent, refusals)


def _report(session: Session, subagent: str, refusals: list[Refusal]) -> None:
    for text in finished_calls.refusal_texts(refusals):
        session.inbox(subagent).send(text)
        session.undelivered_notices.append(text)
