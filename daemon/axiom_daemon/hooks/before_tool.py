"""The pre-tool hook: the verdict on a call, and what the agent should know before it makes it."""

import logging
from collections.abc import Set
from functools import partial
from typing import NamedTuple

import anyio

from axiom_daemon.coordination.leases import Target
from axiom_daemon.enforcement import tampering
from axiom_daemon.guard import blocks, gates, reflexes
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.guard.verdict import Verdict
from axiom_daemon.hooks import comparisons, leases, running_calls
from axiom_daemon.hooks.bearing import Bearing
from axiom_daemon.hooks.hook import Hook
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services import agent_work, locks, verdicts, whole_work
from axiom_daemon.services.updates import Updates
from axiom_daemon.sessions.events import SILENCE, Event, Response
from axiom_daemon.sessions.responses import stop_response, verdict_on
from axiom_daemon.store.thread import Store
from axiom_shims.location import Location
from axiom_shims.relay import DAEMON_DEADLINE_SECONDS

_log = logging.getLogger(__name__)
_TOO_SLOW = f"Axiom could not finish checking this call in {DAEMON_DEADLINE_SECONDS:.0f} seconds."


class _Judgement(NamedTuple):
    call: ParsedCall
    verdict: Verdict
    has_allowance: bool
    """Whether a person has let the call through against the verdict."""


class _Examination:
    """What a thread of the pool finds out about a call. It fills this in as it goes, in case the deadline comes first."""

    def __init__(self) -> None:
        self.call: ParsedCall | None = None
        self.objections: list[Objection] = []
        self.targets: list[Target] = []
        self.baseline: tampering.Baseline | None = None

    def run(
        self,
        guard: Guard,
        event: Event,
        location: Location,
        warned_of: Set[tuple[str, str]],
        glob_locks: list[Target],
    ) -> None:
        call = verdicts.parse_event(guard, event, location)
        self.call = call
        self.targets = leases.targets_of(glob_locks, call)
        for objection in verdicts.objections(guard, event, call, warned_of):
            self.objections.append(objection)
        if not event.tool.is_exempt:
            self.objections += whole_work.must_run_objections(guard, event.session, call)
        if call.may_write():
            agent_work.before_call(guard, event.session, call)
            if call.verdict(self.objections).action != "deny" or guard.allowances.has(call.code):
                agent_work.note_call(guard, call, event.call_key)
            self.baseline = tampering.baseline(guard.enforcer, call.policy, location)


async def before_tool(hook: Hook, guard: Guard, sessions: LiveSessions, updates: Updates, bearing: Bearing) -> Response:
    """Stop a call, or let it through with whatever is waiting for the agent."""
    event = hook.event
    session = hook.session
    leases.notice_changes(sessions, hook)
    if event.tool.is_exempt and not hook.is_ended:
        if event.tool.axiom_tool != "get_project_context":
            await hook.wait_briefly(updates.start(session, event.actor, may_brief=event.carries_context))
        return SILENCE

    judgement = await _judge(hook, guard, sessions)
    if judgement is None:
        return _too_slow(hook, guard)
    call, verdict, has_allowance = judgement

    # Nothing from here on changes the verdict, so it waits only briefly for the store.
    updates.remind_of_reviews(session, hook.inbox)
    updates.remind_to_leave_a_note(session, event.actor)
    updated = updates.start(session, event.actor, may_brief=event.carries_context)
    notice = _report_problems(hook, call, verdict)
    if verdict.stopping and not has_allowance:
        return _stop(hook, sessions.store, judgement, notice)

    if has_allowance:
        _audit(sessions.store, blocks.let_through_event(call, verdict, event.actor))
        if event.tool.is_exempt:  # The session has been ended, so the daemon would refuse the tool's request too.
            session.may_call_axiom_once = True
    _warn(hook, verdict)
    await hook.wait_briefly(updated)
    await hook.wait_briefly(bearing.before_call(hook, call))
    return Response(notice=notice)


async def _judge(hook: Hook, guard: Guard, sessions: LiveSessions) -> _Judgement | None:
    """Reach the verdict, and take the leases of a call that may run. Returns None if the deadline comes first.

    All that can stop the call comes from files, from git, or from this event loop's memory.
    """
    event = hook.event
    session = hook.session
    examination = _Examination()
    with anyio.CancelScope(deadline=hook.deadline) as examining:
        warned_of = frozenset(session.warned_of)
        glob_locks = sessions.leases.glob_locks(session.location)
        await in_pool(examination.run, guard, event, session.location, warned_of, glob_locks)
        await locks.end_committed(sessions, locks.leases_against(sessions, examination.targets, session.id))
    call = examination.call
    if call is None:
        return None

    def current_verdict() -> Verdict:
        live_objections = _live_objections(sessions, hook, call, examination.targets)
        return verdict_on(call, event, [*examination.objections, *live_objections])

    verdict = current_verdict()
    if examining.cancelled_caught and not verdict.stopping:
        await _note_call(hook, guard, call, examination.baseline, [])  # The person may yet let it run.
        return None
    has_allowance = False
    if verdict.stopping and guard.allowances.has(call.code):
        has_allowance = await in_pool(verdicts.use_allowance, guard, call, verdict)
        if not has_allowance:
            verdict = current_verdict()

    # A lease cannot stop an allowed call. For any other, nothing is awaited between looking at leases and taking them.
    if has_allowance or verdict.action != "deny":
        leases.take(sessions, hook, examination.targets)
        await _note_call(hook, guard, call, examination.baseline, verdict.stopping if has_allowance else [])
    return _Judgement(call, verdict, has_allowance)


def _stop(hook: Hook, store: Store, judgement: _Judgement, notice: str) -> Response:
    """Return the response that stops a call, and have the block audited once the shim has passed that on."""
    blocked = blocks.blocked_event(judgement.call, judgement.verdict, hook.event.actor)
    hook.on_delivery.append(partial(_audit, store, blocked))
    if hook.event.abilities.denial_ends_run:  # The model is not given the reason, and would try the same again.
        hook.inbox.send(judgement.verdict.message)
    return stop_response(judgement.verdict, notice)


def answer_probe(guard: Guard, event: Event) -> Response:
    """Return the guard's own verdict on `doctor`'s test call, whatever has been switched off."""
    call = verdicts.parse_event(guard, event, guard.registry.require(event.cwd))._replace(off=frozenset())
    verdict = verdict_on(call, event, call.objections())
    return stop_response(verdict) if verdict.stopping else SILENCE


def _live_objections(sessions: LiveSessions, hook: Hook, call: ParsedCall, targets: list[Target]) -> list[Objection]:
    """Return the objections that need a live session: those of reflexes, of the context gate, and of leases."""
    event = hook.event
    if event.tool.is_exempt:
        return []
    sees_commands = event.abilities.reports_exit_codes
    objections = list(
        reflexes.objections(hook.session.history, call.activity, call.context, call.policy, sees_commands=sees_commands)
    )
    if call.is_strict() and not hook.inbox.is_briefed:
        objections.append(gates.not_briefed(event.tool.name))
    return objections + leases.objections(sessions, event, targets)


def _too_slow(hook: Hook, guard: Guard) -> Response:
    """Return the response when the deadline has come before a verdict. The call is not passed as if it had been checked."""
    _log.warning("%s", _TOO_SLOW)
    if "unchecked" in guard.disabled_rules.in_project(hook.session.location.project):
        return Response(notice=_TOO_SLOW)
    reason = f"[unchecked] {_TOO_SLOW} Try it again. A person can let such calls through with `axiomctl rules off unchecked`."
    return Response(stop="ask" if hook.event.abilities.can_ask else "deny", reason=reason)


async def _note_call(
    hook: Hook, guard: Guard, call: ParsedCall, baseline: tampering.Baseline | None, overridden: list[Objection]
) -> None:
    """Note a call that may now run. What it does counts as the agent's, unless a person has said otherwise."""
    event = hook.event
    if not event.tool.may_change_things:
        return
    hook.session.has_acted = True
    if verdicts.acts_for_a_person(call, overridden):
        hook.session.finish_call(event.actor, event.call_key)  # An earlier try of the same call may have been declined.
        await comparisons.forget_baseline(hook)
    else:
        await running_calls.begin_call(hook, guard, call, baseline)


def _report_problems(hook: Hook, call: ParsedCall, verdict: Verdict) -> str:
    """Tell the agent of a broken rules file, and return a notice of that, and of what was not checked, for the person."""
    notices = [f"Axiom could not use {problem}" for problem in call.problems]
    for notice in notices:
        hook.inbox.send_once(notice, notice)
    notices += [f"Axiom warns: {warning}" for warning in verdict.warnings if warning.rule == "unchecked"]
    main_inbox = hook.session.inbox()
    unseen = [notice for notice in notices if not main_inbox.has_been_told(f"person {notice}")]
    main_inbox.mark_told(*(f"person {notice}" for notice in unseen))
    return " ".join(unseen)


def _warn(hook: Hook, verdict: Verdict) -> None:
    """Queue each warning once. What the agent was warned of is not raised again at the commit."""
    hook.session.warned_of.update((warning.rule, warning.topic) for warning in verdict.warnings if warning.topic)
    for warning in verdict.warnings:
        hook.inbox.send_once(f"{warning.rule} {warning.topic or warning.target[:200]}", f"Axiom warns: {warning}")


def _audit(store: Store, event: blocks.GuardEvent) -> None:
    blocks.keep(event)
    store.submit(blocks.audit_waiting, store.db)
