"""A session's handoff and trace: kept by its hooks, and finished by `complete_session`."""

import contextlib
from collections.abc import Callable
from functools import partial

from axiom_client.protocol.sessions import Handoff
from axiom_client.protocol.tools import CompleteSession, ToolReply, as_tuple
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.api.auditing import audit_ended_sessions
from axiom_daemon.api.core import STORE_SECONDS, Core
from axiom_daemon.api.routing import Call, route
from axiom_daemon.projects.project import project_id
from axiom_daemon.sessions import handoffs, stored
from axiom_daemon.sessions.session import Session
from axiom_daemon.store import audit
from axiom_daemon.store.database import StoreError

_MOST_ITEMS = 20


def restore(core: Core, session: Session) -> None:
    """Take up the handoff that an earlier daemon kept for this session, or begin one. Runs on the store's thread."""
    if session.is_restored:
        return
    if earlier := handoffs.stored(core.db, session.id):
        session.handoff = earlier
        earlier.ended = False
    else:
        handoffs.note_git(session.handoff, session.location, with_files=False)
    session.is_restored = True
    with contextlib.suppress(StoreError), core.db.transaction():  # The briefing says that the store is failing.
        session.news_read[""] = stored.note_start(core.db, session)
        handoffs.save(core.db, project_id(session.location.project), session.handoff)


async def update(
    core: Core,
    session: Session,
    change: Callable[[Handoff], object],
    *,
    actor: Actor | None = None,
    kind: str = "",
    **trace: str,
) -> None:
    """Change the handoff and store it, with a step of the trace if `kind` names one. A hook waits only briefly for this."""

    def work() -> None:
        restore(core, session)
        if change(session.handoff) is not False:
            with core.db.transaction():
                handoffs.save(core.db, project_id(session.location.project), session.handoff)
                if actor and kind:
                    audit.record(core.db, project_id(session.location.project), kind, actor, **trace)

    await core.attempt(STORE_SECONDS, work)


def from_git(session: Session) -> Callable[[Handoff], None]:
    return lambda handoff: handoffs.note_git(handoff, session.location, with_files=True)


@route
async def complete_session(call: Call, request: CompleteSession) -> ToolReply:
    core, place = call.core, await call.enter()
    session = core.table.get(call.actor.session)
    assert session is not None

    def finish() -> list[str]:
        restore(core, session)
        handoff = session.handoff
        handoff.needs_no_reminder = True
        handoffs.note_git(handoff, place.location, with_files=True)
        handoff.summary = handoffs.clip(request.summary, 3000)
        for name in ("next_steps", "blockers", "open_questions"):
            setattr(handoff, name, list(map(handoffs.clip, as_tuple(getattr(request, name))[:_MOST_ITEMS])))
        with core.db.transaction():
            handoffs.save(core.db, place.project.id, handoff)
            audit.record(core.db, place.project.id, "session.completed", call.actor, text=handoff.summary)
        core.note_change()
        return [path for path in handoff.files if not place.view.scoped_to(path)]

    uncovered = await core.store.run(finish)
    core.spawn(partial(audit_ended_sessions, core, place, session.id))
    lines = ["The handoff is saved for the next session on this branch, and a check is queued."]
    if uncovered:
        listed = one_line(", ".join(uncovered), 1500)
        lines.append(
            f"No decision is written for these changed files: {listed}. If they hold a lasting choice, call add_decision."
        )
    if conflicts := await core.store.run(place.conflict_log.open_conflicts, place.view):
        lines.append(
            f"Tell the user that these conflicts are open: {', '.join(each.id for each in conflicts[:_MOST_ITEMS])}."
        )
    return ToolReply("\n".join(lines))
