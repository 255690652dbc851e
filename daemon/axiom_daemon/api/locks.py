"""Claiming, listing and releasing paths by request."""

import os
import time
from functools import partial

import anyio

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.coordination import MAX_LOCK_MINUTES, ClaimPaths, LeaseInfo, ListLeases, ReleasePaths
from axiom_client.protocol.tools import Locks, ToolReply, as_tuple
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.api.core import Core
from axiom_daemon.api.leasing import end_committed
from axiom_daemon.api.routing import Call, route
from axiom_daemon.coordination import patterns
from axiom_daemon.coordination.leases import Lease, Target, store_locks, target_of
from axiom_daemon.decisions.lines import fitting
from axiom_daemon.projects.project import project_id
from axiom_daemon.records import ids
from axiom_daemon.records.reading import stamp_of
from axiom_daemon.sessions.handoffs import clip
from axiom_daemon.store import audit
from axiom_daemon.store.database import StoreError

# Each edit is compared with every lock.
_MOST_LOCKS = 200
_LIST_BYTES = 6000


def _targets(call: Call, paths: tuple[str, ...]) -> list[Target]:
    location = call.location
    found = dict.fromkeys(
        each for path in paths[: _MOST_LOCKS + 1] for each in patterns.canonical(path, call.cwd, location.root)
    )
    return [target_of(location.project, location.root, each) for each in found]


async def _store(core: Core, kind: str, actor: Actor, changed: list[Lease], text: str = "") -> None:
    def work(locks: list[Lease]) -> None:
        with core.db.transaction():
            store_locks(core.db, locks)
            paths = [each.target.pattern for each in changed]
            audit.record(core.db, project_id(changed[0].target.project), kind, actor, paths=paths, text=text)

    await core.store.run(work, core.leases.locks())


@route
async def listing(call: Call, request: ListLeases) -> list[LeaseInfo]:
    return [each.info() for each in await _standing(call)]


async def _standing(call: Call) -> list[Lease]:
    project = call.location.project
    held = partial(call.core.leases.where, lambda lease: lease.target.project == project)
    await end_committed(call.core, held())
    return sorted(held(), key=lambda lease: (lease.target.root, lease.target.pattern))


@route
async def claim(call: Call, request: ClaimPaths) -> list[LeaseInfo]:
    core, session, targets = call.core, call.actor.session, _targets(call, request.paths)
    if not targets or not 1 <= request.minutes <= MAX_LOCK_MINUTES:
        raise UsageError(f"A lock needs at least one path, and from 1 to {MAX_LOCK_MINUTES} minutes.")
    await end_committed(core, [lease for target in targets for lease in core.leases.against(target, session)])
    if others := dict.fromkeys(str(lease) for target in targets for lease in core.leases.against(target, session)):
        raise AxiomError(
            "\n".join(["Nothing was locked, because:", *fitting((f"- {each}." for each in others), _LIST_BYTES)])
        )
    before = [each for each in core.leases.of_session(session) if each.until]
    if len({each.target for each in before}.union(targets)) > _MOST_LOCKS:
        raise UsageError(f"Nothing was locked: one holder may have {_MOST_LOCKS} locks. Use a folder or a glob.")
    holder, intent, now = core.holders.of(call.actor), clip(request.intent, 300), time.time()
    until = now + 60 * request.minutes
    taken = [
        Lease(target=each, holder=holder, intent=intent, since=now, until=until, stamp=stamp_of(each.path))
        for each in targets
    ]
    for lease in taken:
        core.leases.lock(lease)
    try:
        with anyio.CancelScope(shield=True):
            await _store(core, "paths.locked", call.actor, taken, intent)
    except StoreError:
        for lease in taken:
            core.leases.drop(lease)
        for lease in before:
            core.leases.lock(lease)
        raise
    return [each.info() for each in taken]


async def end(core: Core, leases: list[Lease], actor: Actor) -> None:
    for lease in leases:
        core.leases.drop(lease)
        if actor.is_person and (session := core.table.get(lease.holder.session)):
            session.audience("").send(f"Axiom: the user released your hold on {one_line(lease.target.pattern, 200)}.")
    if leases:
        await _store(core, "paths.released", actor, leases)


def _named(call: Call, path: str, among: list[Lease]) -> list[Lease]:
    """Those listed under this very name, in this checkout or else in any; failing that, those that cover it."""
    location = (
        call.core.registry.locate(os.path.dirname(os.path.join(call.cwd, path.replace("\0", "")))) or call.location
    )
    targets = [target_of(location.project, location.root, e) for e in patterns.canonical(path, call.cwd, location.root)]
    alike = [each for each in among if each.target.pattern in {target.pattern for target in targets}]
    found = [each for each in alike if each.target.root == location.root] or alike
    return found or [lease for target in targets for lease in call.core.leases.covering(target)]


@route
async def release(call: Call, request: ReleasePaths) -> list[LeaseInfo]:
    """An agent ends only its own."""
    held = [each for each in await _standing(call) if call.actor.is_person or each.holder.session == call.actor.session]
    if request.session:
        session = ids.complete(
            request.session, {e.holder.session for e in held}, "holder", "`axiomctl locks` lists them."
        )
        held = [each for each in held if each.holder.session == session]
    if request.paths or not (request.all or request.session):
        named = [lease for path in request.paths for lease in _named(call, path, held)]
        held = [each for each in held if each in named]
    await end(call.core, held, call.actor)
    return [each.info() for each in held]


@route
async def locks(call: Call, request: Locks) -> ToolReply:
    paths = as_tuple(tuple(request.paths.split(", ")) if isinstance(request.paths, str) else request.paths)
    if request.action == "list":
        root, held = call.location.root, await _standing(call)
        lines = (f"- {each}" + f" (in the worktree {each.target.root})" * (each.target.root != root) for each in held)
        heading = f"You are {call.core.holders.of(call.actor)}. {len(held):,} held:"
        return ToolReply("\n".join([heading, *fitting(lines, _LIST_BYTES)]) if held else "No file is held.")
    if request.action == "claim":
        taken = one_line(
            ", ".join(each.path for each in await claim(call, ClaimPaths(paths, request.intent, request.minutes))), 2000
        )
        return ToolReply(
            f"Locked for {request.minutes} min: {taken}. Claim again to extend; release when you are done."
        )
    ended = one_line(", ".join(each.path for each in await release(call, ReleasePaths(paths, all=not paths))), 2000)
    return ToolReply(f"Released {ended}." if ended else "You held none of that.")
