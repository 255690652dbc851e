"""`axiomctl team`, and the team's audit trail."""

import anyio
from msgspec.structs import replace

from axiom_client import chain
from axiom_client.errors import AxiomError, Unreachable
from axiom_client.protocol.audit import AuditEvent, AuditVerdict
from axiom_client.protocol.envelope import Request, Result
from axiom_client.protocol.team import (
    AddMember,
    CreateToken,
    GetTeamProblem,
    GetTeamStatus,
    JoinTeam,
    LeaveTeam,
    ListMembers,
    ListTokens,
    MemberInfo,
    NewToken,
    Pushed,
    PushToTeam,
    ReadTeamAudit,
    RemoveMember,
    RevokeTokens,
    TeammateInfo,
    TeamStatus,
    TokenInfo,
    VerifyTeamAudit,
)
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.teams import ANSWER_SECONDS, Link, Teams
from axiom_daemon.services import locks
from axiom_daemon.services.team import joining, receiving, sending
from axiom_daemon.services.teammates import describe_unmerged
from axiom_daemon.store import team
from axiom_daemon.store.thread import Store
from axiom_daemon.team import progress
from axiom_shims.location import Location


@route(Role.PERSON)
async def join_team(caller: Caller, request: JoinTeam, teams: Teams, projects: OpenProjects) -> TeamStatus:
    location = caller.location
    link = await joining.join(teams, projects, location, request.credentials, request.project, caller.actor)
    await joining.synchronise(link, projects, location)
    notes = await locks.share_with_team(link, location)
    if link.membership.welcome.is_new:
        notes.append(f"The server had no project {link.membership.welcome.project}, so this has made it.")
    return replace(await _status_of(link, projects, location), notes=notes)


@route(Role.PERSON)
async def leave_team(caller: Caller, request: LeaveTeam, teams: Teams, projects: OpenProjects) -> TeamStatus:
    location = caller.location
    link = teams.require(location)
    await joining.synchronise(link, projects, location)
    await joining.leave(teams, projects, link, caller.actor)
    return await _status_of(link, projects, location)


@route(Role.ANYONE)
async def team_status(
    caller: Caller, request: GetTeamStatus, teams: Teams, projects: OpenProjects
) -> TeamStatus | None:
    location = caller.location
    if teams.of(location) is None and not teams.memberships.problem:
        return None
    link = teams.require(location)
    await joining.synchronise(link, projects, location)
    return await _status_of(link, projects, location)


@route(Role.ANYONE)
async def team_problem(caller: Caller, request: GetTeamProblem, teams: Teams) -> str:
    return teams.memberships.problem or receiving.warning_of(teams.of(caller.location))


async def _status_of(link: Link, projects: OpenProjects, location: Location) -> TeamStatus:
    store = projects.store
    replica = await store.run(progress.load, store.db, link.project)
    sessions = [
        TeammateInfo(each.member, each.host, each.session, each.branch, list(each.files))
        for each in link.sessions.teammates_in(location.project)
    ]
    welcome = link.membership.welcome
    return TeamStatus(
        url=link.membership.url,
        project=welcome.project,
        member=welcome.member,
        role=welcome.role,
        is_agent=welcome.is_agent,
        problem=link.problem,
        events=replica.cursor.seq,
        unsent=await sending.count_unsent(link, sending.outbox_of(link, projects, location)),
        diverged=replica.diverged,
        sessions=sessions,
        decisions=describe_unmerged(link),
    )


@route(Role.PERSON)
async def push_to_team(caller: Caller, request: PushToTeam, teams: Teams) -> Pushed:
    location = caller.registry.location_for(caller.cwd) if request.credentials else caller.location
    return await joining.push(teams, location, request)


@route(Role.ANYONE)
async def read_team_audit(
    caller: Caller, request: ReadTeamAudit, teams: Teams, projects: OpenProjects, store: Store
) -> list[AuditEvent]:
    if not request.after:
        await _catch_up_or_fail(caller, teams, projects)
    return await store.run(team.page, store.db, caller.project_id, request.after)


@route(Role.ANYONE)
async def verify_team_audit(
    caller: Caller, request: VerifyTeamAudit, teams: Teams, projects: OpenProjects, store: Store
) -> AuditVerdict:
    await _catch_up_or_fail(caller, teams, projects)
    project = caller.project_id
    cursor = (await store.run(progress.load, store.db, project)).cursor
    return await store.read(lambda db: chain.verify(team.event_rows(db, project), (cursor.seq, cursor.hash)))


async def _catch_up_or_fail(caller: Caller, teams: Teams, projects: OpenProjects) -> None:
    """Bring the team's trail up to date. A project that has left its team has only its copy."""
    store = projects.store
    link = teams.of(caller.location)
    if link is None:
        if not (await store.run(progress.load, store.db, caller.project_id)).source:
            teams.require(caller.location)
        return
    await joining.synchronise(link, projects, caller.location)
    if problem := link.problems.get(receiving.RECEIVING):
        raise AxiomError(f"The team's trail could not be brought up to date. {problem}")


async def _pass_on(caller: Caller, request: Request[Result], teams: Teams) -> Result:
    """Send an admin's request to the project's server, once only, since a repeat could make a second token."""
    location = caller.registry.locate(caller.cwd)
    link = teams.of(location) if location else None
    if link is None:
        raise AxiomError("Run this in a project that has joined the server as an admin, or give --database URL.")
    connection = await link.connection()
    with anyio.move_on_after(ANSWER_SECONDS):
        return await connection.ask_once(request, "")
    raise Unreachable(f"The team server {link.membership.url} did not answer. List what it has before you try again.")


@route(Role.PERSON)
async def create_token(caller: Caller, request: CreateToken, teams: Teams) -> NewToken:
    return await _pass_on(caller, request, teams)


@route(Role.PERSON)
async def list_tokens(caller: Caller, request: ListTokens, teams: Teams) -> list[TokenInfo]:
    return await _pass_on(caller, request, teams)


@route(Role.PERSON)
async def revoke_tokens(caller: Caller, request: RevokeTokens, teams: Teams) -> list[TokenInfo]:
    return await _pass_on(caller, request, teams)


@route(Role.PERSON)
async def add_member(caller: Caller, request: AddMember, teams: Teams) -> MemberInfo:
    return await _pass_on(caller, request, teams)


@route(Role.PERSON)
async def list_members(caller: Caller, request: ListMembers, teams: Teams) -> list[MemberInfo]:
    return await _pass_on(caller, request, teams)


@route(Role.PERSON)
async def remove_member(caller: Caller, request: RemoveMember, teams: Teams) -> MemberInfo:
    return await _pass_on(caller, request, teams)
