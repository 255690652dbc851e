"""The prompt hook: noting the person's request, and recalling what bears on it."""

from axiom_daemon.capture import cues
from axiom_daemon.git import head
from axiom_daemon.guard.guard import Guard
from axiom_daemon.hooks import leases
from axiom_daemon.hooks.bearing import Bearing
from axiom_daemon.hooks.hook import Hook
from axiom_daemon.hooks.running_calls import finish_unreported_calls, note_persons_work
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services.updates import Updates
from axiom_daemon.sessions import handoffs, prompts
from axiom_daemon.sessions.events import SILENCE, Response
from axiom_daemon.sessions.session import Session
from axiom_daemon.store import handoffs as stored_handoffs
from axiom_daemon.store import sessions as stored_sessions


async def on_prompt(
    hook: Hook,
    guard: Guard,
    projects: OpenProjects,
    sessions: LiveSessions,
    bearing: Bearing,
    updates: Updates,
    tasks: Tasks,
) -> Response:
    event = hook.event
    session = hook.session
    leases.notice_changes(sessions, hook)
    updates.remind_of_reviews(session, hook.inbox)
    await hook.wait_briefly(updates.start(session, event.actor, may_brief=event.carries_context))
    if event.subagent:
        return SILENCE
    typed, statements = await in_pool(_read_prompt, event.text)
    if not typed:
        return SILENCE

    # A turn that the person interrupts has no hook at its end.
    leases.end_turn(sessions, session)
    await note_persons_work(hook, guard, sessions)
    await finish_unreported_calls(hook, guard)
    if not session.handoff.task and prompts.asks_to_resume(typed):
        await _take_over_last_task(projects, sessions, session)
    kind = handoffs.note_prompt(session.handoff, typed)
    store = sessions.store
    if statements:
        store.submit(stored_sessions.add_statements, store.db, session.id, statements)
    saved = tasks.spawn(sessions.save_step, session, "prompt", event.actor, text=handoffs.clip(typed, 200))
    await bearing.on_prompt(hook, typed, kind)
    await hook.wait_briefly(saved)
    return SILENCE


async def _take_over_last_task(projects: OpenProjects, sessions: LiveSessions, session: Session) -> None:
    """Give a session the task of the handoff that it was briefed on."""
    checkout = projects.cached(session.location)
    if checkout is None:
        return
    store = sessions.store
    branch = await in_pool(head.branch, session.location.git_dir)
    last = await store.run(stored_handoffs.last_on_branch, store.db, checkout.project.id, branch, session.id)
    if last:
        session.handoff.task = last.last_request or last.task


def _read_prompt(text: str) -> tuple[str, list[str]]:
    """Return what the person typed, without secrets, and its sentences that read as a correction or a decision."""
    typed = cues.typed_by_person(text)
    return typed, [sentence for _, sentence in cues.statements(typed)]
