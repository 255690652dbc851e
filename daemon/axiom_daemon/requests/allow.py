"""`axiomctl allow`: a person lets through one call that was stopped, accepts a change that was refused, or keeps a breach."""

from axiom_client.errors import AxiomError
from axiom_client.protocol.rules import Allow
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.enforcement.open_breaches import BreachKey
from axiom_daemon.guard import blocks
from axiom_daemon.guard.guard import Guard
from axiom_daemon.projects.agent_edits import AgentEditsFile, Refusal
from axiom_daemon.projects.registry import project_id
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database


@route(Role.PERSON)
async def allow(caller: Caller, request: Allow, projects: OpenProjects, guard: Guard) -> str:
    """Act on a code from any folder, since a code is unique to its project."""
    code = request.code.strip().lower()
    project_ids = [project_id(path) for path in caller.registry.paths]
    if refusal := await in_pool(_find_refusal, project_ids, code):
        return await _accept(projects, refusal, caller.actor)
    if found := guard.work.find_code(code):
        return await _keep_breaches(projects, guard, code, *found, caller.actor)
    stopped_for = await projects.store.run(_audit_allowance, projects.store.db, project_ids, code, caller.actor)
    await in_pool(guard.allowances.grant, code)
    return f"{stopped_for}\nAllowed once. Tell the agent to try the same call again."


def _audit_allowance(db: Database, project_ids: list[str], code: str, actor: Actor) -> str:
    """Record that a stopped call is allowed, and return what it was stopped for. Raises AxiomError for an unknown code."""
    blocks.audit_waiting(db)
    for project in project_ids:
        if block := audit.latest_payload(db, project, "guard.blocked", code):
            audit.record(db, project, "guard.allowed", actor, code)
            return "\n".join(block["objections"])
    raise AxiomError(f"No blocked call has the code `{one_line(code, 40)}`. Copy it from the denial.")


async def _keep_breaches(
    projects: OpenProjects, guard: Guard, code: str, root: str, keys: list[BreachKey], actor: Actor
) -> str:
    checkout = await projects.enter(root)
    files = [key.path for key in keys]
    decision = keys[0].decision
    check_set = await in_pool(guard.enforcer.checks, checkout.location)
    checks = [check.key for check in check_set.of(decision) if check.key and str(check) == keys[0].check]
    details = {"decision": decision, "files": files, "checks": checks}
    await projects.store.run(checkout.project.audit, "breach.allowed", actor, code, **details)
    await in_pool(guard.work.allow, root, keys)
    return f"The breach of {decision} may stay in {one_line(', '.join(files), 300)}. It no longer stops commits."


def _find_refusal(project_ids: list[str], code: str) -> Refusal | None:
    for project in project_ids:
        if refusal := AgentEditsFile(project).read().refusals.get(code):
            return refusal
    return None


async def _accept(projects: OpenProjects, refusal: Refusal, actor: Actor) -> str:
    checkout = await projects.enter(refusal.root)
    reader = checkout.project.reader
    assert reader.edits is not None
    for each in (await in_pool(reader.edits.read)).refused_with(refusal):
        await projects.store.run(checkout.project.audit, "change.accepted", actor, each.code, file=each.name)
        reader.note_permitted([each.name])  # Or an agent's call that is running now would be blamed for the change.
        await in_pool(reader.edits.accept, each)
    await projects.enter(refusal.root)
    return f"The agent's change to {refusal.file} now counts."
