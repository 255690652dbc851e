"""Taking and ending locks and leases."""

import contextlib
import time
from collections.abc import Iterable

import anyio

from axiom_client.errors import AxiomError, UsageError
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.coordination.leases import Lease, Target, store_leases
from axiom_daemon.decisions.lines import lines_that_fit
from axiom_daemon.git import history
from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.sessions.handoffs import clip
from axiom_daemon.sessions.inbox import head_stamp
from axiom_daemon.stamps import stamp_of
from axiom_daemon.store import audit
from axiom_daemon.store.database import StoreError
from axiom_shims.location import checkout_at

# Each edit is compared with every lock.
MOST_LOCKS = 200
LIST_BYTES = 6000


def leases_against(sessions: LiveSessions, targets: Iterable[Target], session_id: str) -> list[Lease]:
    """Return the other holders' leases that cover any of the targets."""
    leases = []
    for target in targets:
        leases += sessions.leases.against(target, session_id)
    return leases


async def end_committed(sessions: LiveSessions, leases: list[Lease]) -> None:
    """End those of the edit leases whose files have been committed. No hook sees a commit that a person makes."""
    edits = [lease for lease in leases if lease.is_used and not lease.is_lock]
    for root in {lease.target.root for lease in edits}:
        location = checkout_at(root)
        if location is None:
            continue
        head = head_stamp(location)
        from_earlier_commits = [lease for lease in edits if lease.target.root == root and lease.head != head]
        if not from_earlier_commits:
            continue
        with contextlib.suppress(AxiomError):  # Then the leases stand.
            uncommitted = await in_pool(history.uncommitted_paths, root)
            for lease in from_earlier_commits:
                lease.head = head
                if lease.target.pattern not in uncommitted:
                    sessions.leases.drop(lease)


async def of_project(sessions: LiveSessions, project: str) -> list[Lease]:
    """Return the leases and locks that stand in a project, by checkout and path."""

    def is_in_project(lease: Lease) -> bool:
        return lease.target.project == project

    await end_committed(sessions, sessions.leases.standing(is_in_project))
    return sorted(sessions.leases.standing(is_in_project), key=lambda lease: (lease.target.root, lease.target.pattern))


async def claim(
    sessions: LiveSessions, targets: list[Target], intent: str, minutes: float, actor: Actor
) -> list[Lease]:
    """Lock all the targets, or none. Raises AxiomError."""
    leases = sessions.leases
    await end_committed(sessions, leases_against(sessions, targets, actor.session))
    # Nothing is awaited between looking at the leases and taking the locks.
    if in_the_way := leases_against(sessions, targets, actor.session):
        reasons = dict.fromkeys(f"- {lease}." for lease in in_the_way)
        raise AxiomError("\n".join(["Nothing was locked, because:", *lines_that_fit(reasons, LIST_BYTES)]))
    earlier = [lease for lease in leases.of_session(actor.session) if lease.is_lock]
    if len({lease.target for lease in earlier}.union(targets)) > MOST_LOCKS:
        raise UsageError(f"Nothing was locked: one holder may have {MOST_LOCKS} locks. Use a folder or a glob.")

    holder = sessions.holders.of(actor)
    intent = clip(intent, 300)
    now = time.time()
    taken = [
        Lease(
            target=target,
            holder=holder,
            intent=intent,
            since=now,
            until=now + 60 * minutes,
            stamp=stamp_of(target.path),
        )
        for target in targets
    ]
    for lock in taken:
        leases.lock(lock)
    try:
        with anyio.CancelScope(shield=True):
            await _save(sessions, "paths.locked", actor, taken, intent)
    except StoreError:
        for lock in taken:
            leases.drop(lock)
        for lock in earlier:
            leases.lock(lock)
        raise
    return taken


async def release(sessions: LiveSessions, leases: list[Lease], actor: Actor) -> None:
    """End leases and locks. When a person does so, each holder is told."""
    for lease in leases:
        sessions.leases.drop(lease)
        holder = sessions.table.get(lease.holder.session)
        if holder and actor.is_person:
            holder.inbox().send(f"Axiom: the user released your hold on {one_line(lease.target.pattern, 200)}.")
    if leases:
        await _save(sessions, "paths.released", actor, leases)


async def _save(sessions: LiveSessions, kind: str, actor: Actor, changed: list[Lease], text: str = "") -> None:
    """Store all the locks and leases, with an audit event for the ones that changed."""
    db = sessions.store.db
    all_leases = sessions.leases.to_store()
    project = project_id(changed[0].target.project)
    paths = [lease.target.pattern for lease in changed]

    def save() -> None:
        with db.transaction():
            store_leases(db, all_leases)
            audit.record(db, project, kind, actor, paths=paths, text=text)

    await sessions.store.run(save)
