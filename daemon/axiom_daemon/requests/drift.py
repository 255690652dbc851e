"""Requests that compare today's code with the decisions."""

from axiom_client.protocol.enforcement import Drift, DriftCount, GetCodeFor, GetDrift
from axiom_daemon.checks import listing
from axiom_daemon.checks.tally import Tally
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.records.scope import covers
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services.checks import check_all_code, code_built_on, stale_ids
from axiom_shims.location import Location


@route(Role.ANYONE)
async def drift(caller: Caller, request: GetDrift, projects: OpenProjects, enforcer: Enforcer, tasks: Tasks) -> Drift:
    checkout = await projects.enter(caller.cwd)
    only = checkout.view.find(request.decision).id if request.decision else ""
    code = await check_all_code(projects, enforcer, tasks, checkout, only=only, most_listed=request.most_listed)
    stale = await stale_ids(projects, checkout)
    if only:
        stale &= {only}
    titles = {decision_id: checkout.view.find(decision_id).decision.title_with_scope() for decision_id in sorted(stale)}
    counts = await in_pool(_counts, code)
    violations = await in_pool(lambda: [breach.violation() for breach in code.listed])
    return Drift(counts, violations, titles, [*checkout.view.problems, *code.unchecked])


def _counts(code: Tally) -> list[DriftCount]:
    return [DriftCount(places, first.violation()) for places, first in code.most_broken_first()]


@route(Role.ANYONE)
async def code_for(caller: Caller, request: GetCodeFor, projects: OpenProjects, enforcer: Enforcer) -> list[str]:
    checkout = await projects.enter(caller.cwd)
    record = checkout.view.find(request.id)
    uses = await in_pool(code_built_on, enforcer, checkout, record)
    covered = await in_pool(_files_covered, record.decision.paths, checkout.location)
    with_a_use = {use.path for use in uses}
    return [f"{use.path}:{use.line}" for use in uses] + [path for path in covered if path not in with_a_use]


def _files_covered(globs: tuple[str, ...], location: Location) -> list[str]:
    if not globs:
        return []
    return [path for path in listing.list_files(location) if covers(globs, path)]
