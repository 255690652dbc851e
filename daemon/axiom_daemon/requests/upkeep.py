"""The dashboard's inbox, its scorecard, and who is at work."""

import heapq
from datetime import UTC, datetime, timedelta

from axiom_client.protocol.decision_requests import GetAgenda
from axiom_client.protocol.decisions import DecisionInfo
from axiom_client.protocol.upkeep import (
    Activity,
    AgentInfo,
    GetActivity,
    GetInbox,
    GetScorecard,
    Inbox,
    ListClashes,
    Scorecard,
)
from axiom_daemon import clock
from axiom_daemon.browsing import checks, scorecard
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.guard import blocks
from axiom_daemon.projects.record import by_age
from axiom_daemon.requests.conflicts import agenda
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.teams import Teams
from axiom_daemon.services import disagreements
from axiom_daemon.services.decision_logs import log_of
from axiom_daemon.services.descriptions import describe
from axiom_daemon.services.sessions import running_sessions
from axiom_daemon.services.teammates import describe_unmerged
from axiom_daemon.store import authorship

_UNAPPROVED_FOR = timedelta(days=7)
_MOST_UNAPPROVED = 500


@route(Role.ANYONE)
async def get_inbox(caller: Caller, request: GetInbox, projects: OpenProjects) -> Inbox:
    waiting = await agenda(caller, GetAgenda(), projects)
    checkout = await projects.enter(caller.cwd)

    def gather() -> Inbox:
        view = checkout.view
        waivers = checks.expiring((checks.describe_waiver(record, view) for record in view.waivers.values()), view)
        disputed = {side for conflict in waiting.conflicts for side in (conflict.a, conflict.b)}
        return Inbox(waiting, _unapproved(checkout, disputed), waivers, checkout.conflicts_with_teammates())

    return await projects.store.run(gather)


def _unapproved(checkout: OpenCheckout, disputed: set[str]) -> list[DecisionInfo]:
    """Return agents' recent decisions that no person has taken up. One that is `disputed` waits as a conflict."""
    project = checkout.project
    view = checkout.view
    since = clock.stamp(datetime.now(UTC) - _UNAPPROVED_FOR)
    passed_over = disputed | authorship.taken_up_since(project.db, project.id, since)
    passed_over |= {record.id for record in view.reworded}
    passed_over |= {ruling.winner for ruling in view.rulings.values() if not ruling.agent}
    recent = [record for record in view.active.values() if record.decision.agent and record.decision.created >= since]
    own = [record for record in recent if record.id not in passed_over and not record.pack]
    return [describe(checkout, record) for record in reversed(heapq.nlargest(_MOST_UNAPPROVED, own, key=by_age))]


@route(Role.ANYONE)
async def list_clashes(caller: Caller, request: ListClashes, projects: OpenProjects) -> dict[str, list[str]]:
    checkout = await projects.enter(caller.cwd)
    await projects.finish_checking(checkout)
    return await projects.store.run(disagreements.titles_against_proposals, checkout)


@route(Role.ANYONE)
async def get_scorecard(caller: Caller, request: GetScorecard, projects: OpenProjects, enforcer: Enforcer) -> Scorecard:
    store = projects.store
    checkout = await projects.enter(caller.cwd)
    log = await log_of(projects, enforcer, checkout)
    await store.run(blocks.audit_waiting, store.db)
    return await store.read(lambda db: scorecard.scorecard(db, checkout.project.id, log, request.days))


@route(Role.ANYONE)
async def get_activity(caller: Caller, request: GetActivity, sessions: LiveSessions, teams: Teams) -> Activity:
    location = caller.location
    agents = [
        AgentInfo(
            actor=each.host,
            session=each.id,
            branch=each.branch,
            files=each.files,
            task=each.task,
            jobs=each.jobs,
            started=each.started,
        )
        for each in await running_sessions(sessions, location)
    ]
    agents += [each.info() for each in sessions.teammates_in(location.project)]
    link = teams.of(location)
    return Activity(agents, describe_unmerged(link) if link else [])
