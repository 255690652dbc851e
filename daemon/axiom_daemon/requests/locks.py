"""Claiming, listing and releasing paths, for agents and for people."""

import os

from axiom_client.errors import UsageError
from axiom_client.protocol.coordination import MAX_LOCK_MINUTES, ClaimPaths, LeaseInfo, ListLeases, ReleasePaths
from axiom_client.protocol.tools import Locks, ToolReply, as_tuple
from axiom_client.text import one_line
from axiom_daemon.coordination import patterns
from axiom_daemon.coordination.leases import Lease, Target, target_of
from axiom_daemon.decisions.lines import lines_that_fit
from axiom_daemon.records import ids
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services import locks
from axiom_shims.location import Location


@route(Role.ANYONE)
async def list_leases(caller: Caller, request: ListLeases, sessions: LiveSessions) -> list[LeaseInfo]:
    return [lease.info() for lease in await locks.of_project(sessions, caller.location.project)]


@route(Role.ANYONE)
async def claim(caller: Caller, request: ClaimPaths, sessions: LiveSessions) -> list[LeaseInfo]:
    location = caller.location
    targets: dict[Target, None] = {}
    for path in request.paths[: locks.MOST_LOCKS + 1]:
        targets.update(dict.fromkeys(_targets_for(path, caller.cwd, location)))
    if not targets or not 1 <= request.minutes <= MAX_LOCK_MINUTES:
        raise UsageError(f"A lock needs at least one path, and from 1 to {MAX_LOCK_MINUTES} minutes.")
    taken = await locks.claim(sessions, list(targets), request.intent, request.minutes, caller.actor)
    return [lock.info() for lock in taken]


@route(Role.ANYONE)
async def release(caller: Caller, request: ReleasePaths, sessions: LiveSessions) -> list[LeaseInfo]:
    """End leases and locks. An agent ends only its own."""
    leases = await locks.of_project(sessions, caller.location.project)
    if not caller.actor.is_person:
        leases = [lease for lease in leases if lease.holder.session == caller.actor.session]
    if request.session:
        holders = {lease.holder.session for lease in leases}
        holder = ids.complete(request.session, holders, "holder", "`axiomctl locks` lists them.")
        leases = [lease for lease in leases if lease.holder.session == holder]
    if request.paths or not (request.all or request.session):
        named = []
        for path in request.paths:
            named += _named_by(caller, sessions, path, leases)
        leases = [lease for lease in leases if lease in named]
    await locks.release(sessions, leases, caller.actor)
    return [lease.info() for lease in leases]


def _targets_for(path: str, cwd: str, location: Location) -> list[Target]:
    return [
        target_of(location.project, location.root, pattern) for pattern in patterns.canonical(path, cwd, location.root)
    ]


def _named_by(caller: Caller, sessions: LiveSessions, path: str, among: list[Lease]) -> list[Lease]:
    """Return the leases listed under this very path, in its checkout or else in any; failing that, those that cover it."""
    folder = os.path.dirname(os.path.join(caller.cwd, path.replace("\0", "")))
    location = caller.registry.locate(folder) or caller.location
    targets = _targets_for(path, caller.cwd, location)
    wanted = {target.pattern for target in targets}
    in_any_checkout = [lease for lease in among if lease.target.pattern in wanted]
    in_this_checkout = [lease for lease in in_any_checkout if lease.target.root == location.root]
    if in_any_checkout:
        return in_this_checkout or in_any_checkout
    covering: list[Lease] = []
    for target in targets:
        covering += sessions.leases.covering(target)
    return covering


@route(Role.ANYONE)
async def locks_tool(caller: Caller, request: Locks, sessions: LiveSessions) -> ToolReply:
    if request.action == "list":
        return ToolReply(await _listing(caller, sessions))
    paths = as_tuple(tuple(request.paths.split(", ")) if isinstance(request.paths, str) else request.paths)
    if request.action == "claim":
        taken = await claim(caller, ClaimPaths(paths, request.intent, request.minutes), sessions)
        return ToolReply(
            f"Locked for {request.minutes} min: {_paths_of(taken)}. Claim again to extend; release when you are done."
        )
    released = await release(caller, ReleasePaths(paths, all=not paths), sessions)
    return ToolReply(f"Released {_paths_of(released)}." if released else "You held none of that.")


async def _listing(caller: Caller, sessions: LiveSessions) -> str:
    location = caller.location
    leases = await locks.of_project(sessions, location.project)
    if not leases:
        return "No file is held."
    lines = []
    for lease in leases:
        where = "" if lease.target.root == location.root else f" (in the worktree {lease.target.root})"
        lines.append(f"- {lease}{where}")
    heading = f"You are {sessions.holders.of(caller.actor)}. {len(leases):,} held:"
    return "\n".join([heading, *lines_that_fit(lines, locks.LIST_BYTES)])


def _paths_of(leases: list[LeaseInfo]) -> str:
    return one_line(", ".join(lease.path for lease in leases), 2000)
