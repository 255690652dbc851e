"""A session's handoff and trace: kept by its hooks, finished by `complete_session`, and read by people."""

import contextlib
from collections.abc import Callable
from functools import partial

import msgspec

from axiom_client.protocol.sessions import Handoff, ListHandoffs, ListSessions, Purge, SessionInfo, Step, TraceSession
from axiom_client.protocol.tools import CompleteSession, ToolReply
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.api.auditing import audit_ended_sessions
from axiom_daemon.api.core import Core
from axiom_daemon.api.routing import Call, route
from axiom_daemon.projects.project import project_id
from axiom_daemon.records import ids
from axiom_daemon.sessions import handoffs, retention, roster
from axiom_daemon.sessions.roster import Session
from axiom_daemon.store import audit
from axiom_daemon.store.database import StoreError

_MOST_ITEMS = 20
_SAVE_SECONDS = 0.3


def restore(core: Core, session: Session) -> None:
    """Take up the handoff that an earlier daemon kept for this session, or begin one. Runs on the store's thread."""
    if session.is_restored:
        return
    if stored := handoffs.stored(core.db, session.id):
        session.handoff = stored
        stored.ended = False
    else:
        handoffs.note_git(session.handoff, session.location, with_files=False)
    session.is_restored = True
    with contextlib.suppress(StoreError), core.db.transaction():  # The briefing says that the store is failing.
        roster.store_start(core.db, session)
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

    await core.attempt(_SAVE_SECONDS, work)


def from_git(session: Session) -> Callable[[Handoff], None]:
    return lambda handoff: handoffs.note_git(handoff, session.location, with_files=True)


@route
async def complete_session(call: Call, request: CompleteSession) -> ToolReply:
    core, place = call.core, await call.enter()
    session = core.roster.get(call.actor.session) or core.roster.adopt(call.actor, place.location)

    def finish() -> list[str]:
        restore(core, session)
        handoff = session.handoff
        handoff.needs_no_reminder = True
        handoffs.note_git(handoff, place.location, with_files=True)
        handoff.summary = handoffs.clip(request.summary, 3000)
        for name in ("next_steps", "blockers", "open_questions"):
            items = getattr(request, name)
            setattr(
                handoff,
                name,
                [handoffs.clip(each) for each in ([items] if isinstance(items, str) else items)[:_MOST_ITEMS] if each],
            )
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
    if conflicts := await core.store.run(place.ledger.open_conflicts, place.view):
        lines.append(
            f"Tell the user that these conflicts are open: {', '.join(each.id for each in conflicts[:_MOST_ITEMS])}."
        )
    return ToolReply("\n".join(lines))


@route
async def list_handoffs(call: Call, request: ListHandoffs) -> list[Handoff]:
    place = await call.enter()
    found = await call.core.store.run(handoffs.recent, call.core.db, place.project.id, 10 * request.limit)
    return [each for each in found if each.has_work or each.task][: request.limit]


@route
async def list_sessions(call: Call, request: ListSessions) -> list[SessionInfo]:
    core, place = call.core, await call.enter()

    def gather() -> list[SessionInfo]:
        found = handoffs.recent(core.db, place.project.id, request.limit)
        return [SessionInfo(e.session, e.host, roster.state_of(core.db, e), e.started, e.branch, e.task) for e in found]

    return await core.store.run(gather)


@route
async def trace(call: Call, request: TraceSession) -> list[Step]:
    core, place = call.core, await call.enter()

    def gather() -> list[Step]:
        known = [each.session for each in handoffs.recent(core.db, place.project.id, -1)]
        events = audit.of_session(
            core.db, ids.complete(request.id, known, "session", "`axiomctl sessions` lists them.")
        )
        return [Step(each.at, each.actor, each.kind, _detail(each.subject, each.payload)) for each in events]

    return await core.store.run(gather)


def _detail(subject: str, payload: str | None) -> str:
    fields = msgspec.json.decode(payload or '{"text": "(purged)"}')
    shown = f"showed {len(fields['shown'])}" if "shown" in fields else ""
    parts = (
        subject,
        *(fields.get(name, "") for name in ("occasion", "agent_type", "title", "text")),
        shown,
        *fields.get("objections", ()),
    )
    return one_line(" ".join(map(str, parts)), 1000)


@route
async def purge(call: Call, request: Purge) -> int:
    core = call.core
    location = None if request.all else core.registry.require(call.cwd)
    core.roster.forget(location and location.project)
    return await core.store.run(retention.purge, core.db, call.actor, project=location and project_id(location.project))
