"""Sending the server what has changed here. Each function sends nothing unless something has, and raises AxiomError."""

import contextlib
import time
from collections.abc import AsyncIterator

import anyio

from axiom_client.errors import Unreachable
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.coordination.leases import Lease
from axiom_daemon.coordination.presence import presence_of
from axiom_daemon.git import head
from axiom_daemon.projects.registry import project_id
from axiom_daemon.records import layout
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.teams import ANSWER_SECONDS, Link
from axiom_daemon.services.team import comparing
from axiom_daemon.store import team
from axiom_daemon.team import unmerged
from axiom_daemon.team.messages import (
    MOST_JOBS,
    MOST_RELEASED,
    MOST_SESSIONS,
    BringJobs,
    LockId,
    ReleaseLocks,
    SendEvents,
    ShareDecisions,
    ShareSessions,
)
from axiom_daemon.team.outbox import Outbox
from axiom_shims.location import Location

SENDING = "sending"
# How long a caller waits for the team to have a change that is safe here already.
COURTESY_SECONDS = 2


@contextlib.asynccontextmanager
async def turn(link: Link, seconds: float = ANSWER_SECONDS) -> AsyncIterator[None]:
    """Hold `link.sending` for a caller who waits. Raises Unreachable unless the block ends within `seconds`."""
    with anyio.move_on_after(seconds) as waiting:
        async with link.sending:
            yield
    if waiting.cancelled_caught:
        raise Unreachable(f"The team server {link.membership.url} did not answer within {seconds:g} seconds.")


async def send_all(link: Link, projects: OpenProjects, location: Location) -> None:
    """Send all that waits, given the project's main checkout. A failure is kept as the link's problem."""
    await comparing.update_rules(link, projects, location)
    if not link.may_write:
        return
    with link.trying(SENDING):
        async with link.sending:
            await send_jobs(link)
            await send_releases(link)
        await send_events(link, outbox_of(link, projects, location))
        async with link.sharing:
            await _send_sessions(link, location)
            await _send_decisions(link, projects, location)


def outbox_of(link: Link, projects: OpenProjects, location: Location) -> Outbox:
    personal_project = project_id(projects.personal_location.project)
    is_private = layout.is_private(location.project)
    return Outbox(projects.store.db, link.project, personal_project, is_private, link.membership.welcome.is_agent)


async def count_unsent(link: Link, outbox: Outbox) -> int:
    if not link.may_write:
        return 0
    store = link.sessions.store
    return await store.run(lambda: outbox.count_waiting() + len(team.changed_job_ids(store.db, link.project)))


async def send_events(link: Link, outbox: Outbox) -> None:
    store = link.sessions.store
    while True:
        batch = await store.run(outbox.next_batch)
        if batch.through == batch.after:
            return
        if batch.events:
            await link.ask(SendEvents(batch.events))
        await store.run(outbox.mark_sent, batch)


async def send_jobs(link: Link) -> None:
    """Send the jobs that were posted or changed here. The caller holds `link.sending`."""
    store = link.sessions.store
    changed = await store.run(link.board().changed_here)
    for start in range(0, len(changed), MOST_JOBS):
        batch = changed[start : start + MOST_JOBS]
        taken = await link.ask(BringJobs(batch))
        await store.run(link.board().take, taken, {each.job.id: each.job.updated for each in batch})


async def send_releases(link: Link, person: Actor = DAEMON) -> None:
    """End on the server the locks that have ended here, by `person` if one did that. The caller holds `link.sending`."""
    standing = link.sessions.leases.standing(lambda lease: bool(lease.team_version))
    held = {
        (lock.holder.session, lock.target.pattern)
        for lock in standing
        if project_id(lock.target.project) == link.project
    }
    ended: dict[Actor, list[Lease]] = {}
    for lock in link.own_locks:
        holder = lock.holder
        if (holder.session, lock.target.pattern) not in held and lock.until > time.time():
            actor = Actor(holder.host, holder.session) if holder.session and not person.is_person else person
            ended.setdefault(actor, []).append(lock)
    for actor, locks in ended.items():
        await release(link, locks, actor)


async def release(link: Link, locks: list[Lease], actor: Actor) -> None:
    """End locks that the server has, whichever machines hold them."""
    ids = [LockId.of(lock) for lock in locks]
    for start in range(0, len(ids), MOST_RELEASED):
        link.take_parts(await link.ask(ReleaseLocks(ids[start : start + MOST_RELEASED], actor)))


async def _send_sessions(link: Link, location: Location) -> None:
    sessions = link.sessions
    live = [session for session in sessions.table.in_project(location.project) if sessions.table.is_live(session)]
    edits = sessions.leases.standing(lambda lease: not lease.is_lock and lease.target.project == location.project)
    presences = []
    for session in sorted(live[-MOST_SESSIONS:], key=lambda session: session.id):
        if not session.handoff.ended:
            leased = [lease.target.pattern for lease in edits if lease.holder.session == session.id]
            presences.append(presence_of(session, await in_pool(head.branch, session.location.git_dir), leased))
    if presences != link.own_sessions:
        await link.ask(ShareSessions(presences))
        link.own_sessions = presences


async def _send_decisions(link: Link, projects: OpenProjects, location: Location) -> None:
    if link.branches is None:  # Git has not said what is merged.
        return
    decisions = []
    if not layout.is_private(location.project):
        checkout = projects.cached(location) or await projects.open(location)
        decisions = await in_pool(unmerged.to_share, checkout.project.snapshot, link.branches)
    if decisions != link.own_decisions:
        await link.ask(ShareDecisions(decisions))
        link.own_decisions = decisions
