"""Joining a team server and leaving it, and pushing the default branch's records to it."""

import contextlib
import logging
import secrets
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

import anyio
from msgspec.structs import replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.team import Credentials, Pushed, PushToTeam
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.git import trunk
from axiom_daemon.guard import blocks
from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.teams import ANSWER_SECONDS, Link, Teams
from axiom_daemon.services.team import comparing, receiving, sending
from axiom_daemon.store import audit
from axiom_daemon.team import identity, knowledge, replica
from axiom_daemon.team.memberships import Membership
from axiom_daemon.team.messages import Leave, Push
from axiom_shims.location import Location

if TYPE_CHECKING:
    from axiom_daemon.team.connection import Connection

_log = logging.getLogger(__name__)
_PUSH_SECONDS = 90


@contextlib.asynccontextmanager
async def _connected(credentials: Credentials, secret: str) -> AsyncIterator["Connection"]:
    def connect() -> "Connection":
        from axiom_daemon.team.connection import Connection

        return Connection(credentials, secret, on_renewal=lambda renewed: None)

    connection = await in_pool(connect)
    try:
        yield connection
    finally:
        await connection.close()


async def join(
    teams: Teams, projects: OpenProjects, location: Location, credentials: Credentials, name: str, actor: Actor
) -> Link:
    """Join a server, or give a project new credentials for the one that it has joined. Raises AxiomError."""
    store = projects.store
    project = project_id(location.project)
    async with teams.joining:
        earlier = teams.links.get(project)
        if earlier:
            joined = earlier.membership
            if joined.url != credentials.address.url or name not in ("", joined.welcome.project):
                raise AxiomError(
                    f"This project has joined {joined.url} as {joined.welcome.project}. To join "
                    f"{credentials.address.url} or another project, run `axiomctl team leave` first."
                )
            name = joined.welcome.project
        secret = earlier.membership.secret if earlier else secrets.token_hex(16)
        request = await in_pool(identity.request_to_join, location, name)
        async with _connected(credentials, secret) as connection:
            welcome = await connection.ask(request, "", ANSWER_SECONDS)
        membership = Membership(connection.credentials, secret, welcome, request.marks)
        if earlier:
            if earlier.machine != welcome.machine:  # Its holds would otherwise look like a teammate's.
                await _free_holds(earlier)
            await earlier.close()
        is_renewal = earlier is not None and earlier.may_write
        await store.run(blocks.audit_waiting, store.db)
        await store.run(replica.begin, store.db, project, membership, is_renewal=is_renewal)
        await in_pool(teams.memberships.put, project, membership)
        await store.run(audit.record, store.db, project, "team.joined", actor, text=membership.url)
        return teams.add(project, membership)


async def synchronise(link: Link, projects: OpenProjects, location: Location) -> None:
    """Send all that waits and take in all that the server has. A failure is kept as the link's problem."""
    store = projects.store
    await receiving.catch_up(link)
    if receiving.RECEIVING in link.problems:
        return
    await store.run(blocks.audit_waiting, store.db)
    await store.run(link.sessions.board(location).reopen_abandoned)
    main = projects.registry.locate(location.project) or location
    await projects.open(main)
    await sending.send_all(link, projects, main)
    await receiving.catch_up(link)
    await comparing.update_rules(link, projects, main)


async def leave(teams: Teams, projects: OpenProjects, link: Link, actor: Actor) -> None:
    """Free what this machine holds on the server, if that can be reached, and forget the credentials."""
    async with teams.joining:
        await _free_holds(link)
        await link.close()
        teams.links.pop(link.project, None)
        await in_pool(teams.memberships.remove, link.project)
        store = projects.store
        for checkout in projects.checkouts():
            if checkout.project.id == link.project:
                await store.run(checkout.finder.teammates.update, [], frozenset())
        await store.run(audit.record, store.db, link.project, "team.left", actor, text=link.membership.url)


async def _free_holds(link: Link) -> None:
    if link.may_write and receiving.RECEIVING not in link.problems:
        link.running.cancel()
        with link.trying("leaving"):
            await link.ask(Leave())


async def leave_if_replaced(teams: Teams, projects: OpenProjects, location: Location) -> None:
    """Leave a project's team if its folder now holds another repository than the one that joined."""
    link = teams.of(location)
    if link is None or not link.membership.marks:
        return
    if set(await in_pool(identity.marks_of, location)).isdisjoint(link.membership.marks):
        _log.warning(
            "%s is no longer the repository that joined %s, so it has left.", location.project, link.membership.url
        )
        with anyio.CancelScope(shield=True):  # Leaving cancels the link's loops, of which this may be one.
            await leave(teams, projects, link, DAEMON)


async def push(teams: Teams, location: Location, request: PushToTeam) -> Pushed:
    """Send the default branch's records. Raises AxiomError."""
    link = None if request.credentials else teams.require(location)
    records = await in_pool(knowledge.of_default_branch, location)
    if link:
        project = link.membership.welcome.project
        if request.project not in ("", project):
            raise UsageError(f"This project has joined as {project}. To push to another, give the server's URL too.")
        await link.ask(Push(records, request.force), _PUSH_SECONDS)
    else:
        assert request.credentials is not None
        request_to_join = await in_pool(identity.request_to_join, location, request.project)
        async with _connected(request.credentials, secrets.token_hex(16)) as connection:
            project = (await connection.ask(replace(request_to_join, is_to_push=True), "", ANSWER_SECONDS)).project
            await connection.ask(Push(records, request.force), project, _PUSH_SECONDS)
    default = await in_pool(trunk.default_branch, location.root)
    is_ahead = default is not None and default.commit != records.commit
    return Pushed(project, records.branch, records.commit, len(records.decisions), len(records.memories), is_ahead)
