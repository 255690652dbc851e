"""Keeping track of an agent's running calls, so that what they do, and ask of the daemon, counts as the agent's."""

from axiom_daemon.enforcement.tampering import Baseline
from axiom_daemon.guard import shell_calls
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.made_files import MadeFiles
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.hooks import comparisons
from axiom_daemon.hooks.hook import Hook
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services import agent_work, verdicts
from axiom_daemon.sessions.session import Session


async def begin_call(hook: Hook, guard: Guard, call: ParsedCall, baseline: Baseline | None) -> None:
    """Note a call that may now run."""
    event = hook.event
    session = hook.session
    shell_call = None
    if event.tool.script:
        shell_call = shell_calls.shell_call(call.activity, event.actor, session.process.pid, event.call_key)
    session.begin_call(event.call_key, baseline, shell_call)
    if baseline:
        await comparisons.store_baseline(hook, baseline)
    if not shell_calls.runs_axiomctl(call.activity):
        shell_call = None
    if shell_call or verdicts.changes_decision_files(call):
        await in_pool(verdicts.attribute_to_agent, guard, event, call, shell_call)


async def finish_unreported_calls(hook: Hook, guard: Guard) -> None:
    """End the agent's calls that no hook reported the end of, so that a person may type a command that they declined."""
    actor = hook.event.actor
    session = hook.session
    session.shell_calls = shell_calls.finished(session.shell_calls, actor)
    session.running_calls.clear()
    if session.has_acted:
        await in_pool(MadeFiles(session.id, session.location).note_end)
    if guard.shell_calls.has_any_by(actor):
        await in_pool(guard.shell_calls.finish, actor)


async def note_persons_work(hook: Hook, guard: Guard, sessions: LiveSessions) -> None:
    """At a prompt, take what has changed since the last call of a turn that never ended for the person's."""
    location = hook.session.location
    idle_since: dict[Session, float] = {}
    for session_id in guard.work.of(location.root).sessions:
        session = sessions.table.get(session_id)
        if session is None or session.idle_since is None or session.background_call:
            return
        idle_since[session] = session.idle_since
    if not idle_since:
        return
    for session in idle_since:  # So that only one prompt waits for git.
        session.idle_since = None
    await in_pool(agent_work.note_persons_work, guard, location, max(idle_since.values()))


async def check_work(session: Session, guard: Guard, sessions: LiveSessions) -> list[agent_work.TurnCheck]:
    """Check what a session has left in its checkouts, and take later changes for a person's. Raises AxiomError."""
    roots = guard.work.roots_to_check(session.id, session.location.root)
    if not roots:
        return []
    table = sessions.table
    live_sessions = {other.id for other in table.all() if table.is_live(other)}
    return await in_pool(agent_work.end_turn, guard, roots, session.id, live_sessions)
