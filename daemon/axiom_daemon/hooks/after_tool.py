"""The post-tool hook: noting what a call did."""

import contextlib
from datetime import datetime
from typing import NamedTuple

import anyio
from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.text import one_line
from axiom_daemon.coordination.leases import Target
from axiom_daemon.enforcement import tampering
from axiom_daemon.enforcement.open_breaches import BreachKey
from axiom_daemon.enforcement.work_scan import Sighting
from axiom_daemon.git import moves
from axiom_daemon.guard import reflexes, stored_successes
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.hooks import comparisons, leases
from axiom_daemon.hooks.bearing import Bearing
from axiom_daemon.hooks.hook import Hook
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services import agent_work, verdicts, whole_work
from axiom_daemon.services.handoffs import update_from_git
from axiom_daemon.services.updates import Updates
from axiom_daemon.sessions import architecture, handoffs
from axiom_daemon.sessions.events import Event, Response

_MOST_NAMED = 3
# What bears on the call goes with the next hook if it takes longer than this.
_RANKING_SECONDS = 1.0
_SCANNING_SECONDS = 5.0


class _Outcome(NamedTuple):
    targets: list[Target]
    work: handoffs.ToolWork
    has_committed: bool
    comparison: comparisons.Comparison | None
    committed_breaches: list[Sighting]
    choices: list[str]
    """A phrase for each thing that the call added which looks like an architectural choice."""


async def after_tool(
    hook: Hook, guard: Guard, sessions: LiveSessions, updates: Updates, bearing: Bearing, tasks: Tasks
) -> Response:
    """Note a finished call in the session's leases, reflexes and handoff, and queue what the agent should know."""
    session = hook.session
    session.has_acted = True
    call = await in_pool(verdicts.parse_event, guard, hook.event, session.location)
    if session.has_only_read is not False:
        session.has_only_read = not call.may_write()
    baseline = session.finish_call(hook.event.actor, hook.event.call_key)
    noted = tasks.spawn(_note_finished_call, hook, call, baseline, guard, sessions, tasks)
    ranked = bearing.after_call(hook, call)
    with anyio.CancelScope(deadline=hook.deadline):  # The next call's verdict may depend on this.
        await noted.wait()
    if baseline and call.may_write() and (hook.event.tool.script or hook.event.tool.is_mcp):
        is_slow = hook.is_listing_slow()
        scanned = tasks.spawn(_tell_of_breaches, hook, guard, baseline.file_time)
        await hook.wait_for(None if is_slow else scanned, _SCANNING_SECONDS)
    if not hook.event.tool.is_exempt:
        updates.remind_of_reviews(session, hook.inbox)
    await hook.wait_briefly(updates.start(session, hook.event.actor, may_brief=hook.event.carries_context))
    await hook.wait_for(ranked, _RANKING_SECONDS)
    return Response()


async def _tell_of_breaches(hook: Hook, guard: Guard, call_began: float) -> None:
    """Queue the breaches in what a command wrote, which no hook could read beforehand."""
    session = hook.session
    sightings = []
    with contextlib.suppress(AxiomError):  # The turn's end checks again, and says if it cannot.
        sightings = await in_pool(
            agent_work.written_by_call, guard, session.location, call_began, hook.list_uncommitted
        )
    for sighting in sightings[:_MOST_NAMED]:
        check = sighting.breach.check
        if (check.decision, str(check)) not in session.warned_of:
            hook.inbox.send_once(f"written {BreachKey.of(sighting.breach)}", agent_work.line_of(sighting))


async def _note_finished_call(
    hook: Hook,
    call: ParsedCall,
    baseline: tampering.Baseline | None,
    guard: Guard,
    sessions: LiveSessions,
    tasks: Tasks,
) -> None:
    event = hook.event
    session = hook.session
    may_remind = event.succeeded and not session.was_reminded_to_record and not session.handoff.decisions
    glob_locks = sessions.leases.glob_locks(session.location)
    started = session.handoff.started
    outcome = await in_pool(
        _examine,
        guard,
        event,
        call,
        started,
        baseline,
        glob_locks,
        may_remind=may_remind,
        is_new_to_daemon=session.stored_baseline is None,
    )

    if reflexes.record(session.history, call.activity, call.context, call.policy, succeeded=event.succeeded):
        await in_pool(stored_successes.save, session.id, session.location.project, session.history)
    if not hook.is_ended:
        leases.confirm(sessions, hook, outcome.targets)
    leases.notice_changes(sessions, hook)
    if outcome.comparison:
        comparisons.follow_up(hook, guard, sessions, tasks, outcome.comparison)
    for sighting in outcome.committed_breaches[:_MOST_NAMED]:
        hook.inbox.send_once(f"committed {BreachKey.of(sighting.breach)}", agent_work.line_of(sighting))
    if outcome.choices and not session.was_reminded_to_record:
        session.was_reminded_to_record = True
        hook.inbox.send(
            f"Axiom: you added {one_line(', '.join(outcome.choices[:_MOST_NAMED]), 200)}, and this session has recorded "
            "no decision. If later sessions should keep to this choice, call add_decision."
        )

    before = replace(session.handoff)
    if event.tool.may_change_things:
        handoffs.note_tool_work(session.handoff, outcome.work)
    if outcome.has_committed:
        sessions.leases.end_edits(session.id)
        hook.inbox.is_lapsed = True
        await hook.wait_briefly(tasks.spawn(update_from_git, sessions, session))
    elif session.handoff != before:
        await hook.wait_briefly(tasks.spawn(sessions.save_handoff, session))


def _examine(
    guard: Guard,
    event: Event,
    call: ParsedCall,
    session_started: str,
    baseline: tampering.Baseline | None,
    glob_locks: list[Target],
    *,
    may_remind: bool,
    is_new_to_daemon: bool,
) -> _Outcome:
    if call.may_write():  # No hook may have come before the call, or another turn's end since.
        since = baseline.file_time if baseline else datetime.fromisoformat(session_started).timestamp()
        agent_work.begin(guard, event.session, call, since)
        if event.tool.script and not event.tool.arguments.get("run_in_background"):
            call.context.made_files.note_end(event.call_key)
    comparison = comparisons.compare(guard, event, call, baseline, is_new_to_daemon=is_new_to_daemon)
    whole_work.record_runs(guard, event, call)
    if guard.shell_calls.has_any_by(event.actor):
        guard.shell_calls.finish(event.actor, event.call_key)
    return _Outcome(
        targets=leases.targets_of(glob_locks, call),
        work=handoffs.read_tool_work(call, event),
        has_committed=event.succeeded and call.is_commit(),
        comparison=comparison,
        committed_breaches=_committed_breaches(guard, call, baseline),
        choices=_unrecorded_choices(guard, call) if may_remind else [],
    )


def _committed_breaches(guard: Guard, call: ParsedCall, baseline: tampering.Baseline | None) -> list[Sighting]:
    """Return the breaches that agents have committed, if the call may have made a commit."""
    checkouts = call.checkouts_running("commit")
    if baseline and moves.has_moved(baseline.location.git_dir, baseline.positions.get(baseline.location.root)):
        checkouts.add(baseline.location)
    sightings = []
    for checkout in checkouts:
        with contextlib.suppress(AxiomError):  # The turn's end checks again, and says if it cannot.
            sightings += agent_work.committed_breaches(guard, checkout)
    return sightings


def _unrecorded_choices(guard: Guard, call: ParsedCall) -> list[str]:
    """Return the services and schemas that a call added, and the dependencies that no decision's title names."""
    choices = list(architecture.new_structure(call.activity, call.context))
    packages = []
    with contextlib.suppress(AxiomError):  # It is only a reminder.
        packages = list(architecture.new_dependencies(call.activity, call.context))
    if packages:
        location = call.context.location
        view = guard.enforcer.snapshot(location).views[location.root]
        titles = "\n".join(record.decision.title for record in view.active.values()).lower()
        choices += [f"the dependency {name}" for name in packages if name.rpartition("/")[2].lower() not in titles]
    return choices
