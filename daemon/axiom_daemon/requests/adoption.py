"""Requests to adopt a project's rules: the agent's tool, and `axiomctl adopt`."""

from msgspec.structs import replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.adoption import Adopt, Adoption
from axiom_client.protocol.tools import AdoptRules, ToolReply
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import import_in_pool, in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services.privacy import unless_private
from axiom_daemon.settings import Settings

_ITEMS_A_BATCH = 25
_FINISHED = (
    "Nothing is left to adopt.{advice} Tell the user that `axiomctl adopt` shows the result, and that "
    "`axiomctl undo --session {session}` takes it back."
)


@route(Role.ANYONE)
async def adopt_rules(
    caller: Caller,
    request: AdoptRules,
    projects: OpenProjects,
    sessions: LiveSessions,
    enforcer: Enforcer,
    tasks: Tasks,
) -> ToolReply:
    """Save an agent's answers, and give it the next batch. With no answers, it is told how to answer too."""
    await import_in_pool("axiom_daemon.services.adoption.answers", "axiom_daemon.services.adoption.sources")
    from axiom_daemon.services.adoption import answers, items, sources

    if len(request.answers) > answers.MOST_ANSWERS:
        raise UsageError(f"Nothing was saved. Send at most {answers.MOST_ANSWERS} answers at once.")
    actor = caller.actor
    async with tasks.importing:
        checkout = await projects.enter_to_write(caller.cwd)
        if request.answers:
            waiting = await items.waiting(projects, enforcer, checkout)
            outcome = await answers.carry_out(projects, checkout, request.answers, waiting, actor)
            sessions.inbox_of(actor).note_seen(
                [checkout.view.find(decision.id).key for decision in outcome.added],
                [conflict.id for decision in outcome.added for conflict in decision.conflicts],
            )
            lines = outcome.lines + [f"Not saved, {item_id}: {why}" for item_id, why in outcome.failures.items()]
        else:
            batch = await sources.refresh_proposals(projects, checkout, actor)
            await sources.import_new_adrs(projects, sessions, checkout, actor)
            lines = [f"Could not read {problem}" for problem in batch.unreadable]
        waiting = await items.waiting(projects, enforcer, checkout)
    if not waiting:
        advice = unless_private(checkout.location, " Commit .axiom/.")
        return ToolReply("\n".join([*lines, _FINISHED.format(advice=advice, session=actor.session)]))
    if not request.answers:
        lines.append(items.instructions())
    _, batch_lines = await in_pool(items.next_batch, enforcer, checkout, waiting, _ITEMS_A_BATCH)
    return ToolReply("\n".join([*lines, f"\nLeft: {len(waiting)}. The next {len(batch_lines)}:", *batch_lines]))


@route(Role.ANYONE)
async def adopt(
    caller: Caller,
    request: Adopt,
    projects: OpenProjects,
    sessions: LiveSessions,
    enforcer: Enforcer,
    settings: Settings,
    tasks: Tasks,
) -> Adoption:
    if request.judge:
        caller.require_person()
        if not projects.judge.is_on:
            raise AxiomError(
                "The judge is off. Run `axiomctl config set judge claude`, or ask your agent to adopt the rules."
            )
    await import_in_pool("axiom_daemon.services.adoption.judged", "axiom_daemon.services.adoption.report")
    from axiom_daemon.services.adoption import judged, report, sources

    checkout = await projects.enter_to_write(caller.cwd)
    async with tasks.importing:
        batch = await sources.refresh_proposals(projects, checkout, caller.actor)
    done = None
    with tasks.reporting(checkout.root) as report_progress:
        if request.judge:
            done = await judged.adopt(
                projects, sessions, enforcer, settings, tasks.importing, checkout, report_progress
            )
        return replace(await report.of(projects, enforcer, checkout, batch, report_progress), judged=done)
