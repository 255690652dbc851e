"""The CLI's and the dashboard's requests to list conflicts and settle them."""

from axiom_client.errors import AxiomError
from axiom_client.protocol.coordination import SettledConflict
from axiom_client.protocol.decision_requests import Agenda, ConflictList, GetAgenda, ListConflicts, Merge, Resolve
from axiom_client.protocol.decisions import ConflictInfo, DecisionInfo
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts import reconciling, settling
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.memory import recall, writing
from axiom_daemon.records import ids
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services import check_listing, merging, proposals
from axiom_daemon.services.descriptions import describe
from axiom_daemon.services.memories import describe_memory
from axiom_daemon.services.rulings import follow_up


@route(Role.ANYONE)
async def list_conflicts(caller: Caller, request: ListConflicts, projects: OpenProjects) -> ConflictList:
    checkout = await projects.enter(caller.cwd)
    personal = await projects.open(projects.personal_location)
    await projects.finish_checking(checkout)

    def gather() -> ConflictList:
        log = checkout.conflict_log
        view = checkout.view
        every = checkout.all_conflicts() + personal.conflict_log.conflicts(personal.view)
        conflicts = [conflict for conflict in every if request.all or conflict.waits_for_a_person]
        return ConflictList(conflicts, view.problems, log.tally(view))

    return await projects.store.run(gather)


@route(Role.ANYONE)
async def agenda(caller: Caller, request: GetAgenda, projects: OpenProjects) -> Agenda:
    """List all that waits for a person."""
    checkout = await projects.enter(caller.cwd)
    personal = await projects.open(projects.personal_location)
    await projects.finish_checking(checkout)
    records = list(checkout.view.checks.values())
    checks = await check_listing.describe_all(projects, checkout, records, finds_gone_paths=True)

    def gather() -> Agenda:
        view = checkout.view
        alike = []
        due = []
        for owner in (checkout, personal):
            memories = [record for record in owner.view.active_memories.values() if not record.pack]
            for older, newer in recall.look_alikes(memories):
                alike.append((describe_memory(projects, checkout, older), describe_memory(projects, checkout, newer)))
            due += [
                describe_memory(projects, checkout, record)
                for record in memories
                if writing.is_due_for_review(record.memory)
            ]
        states = ("open", "deferred") if request.deferred else ("open",)
        conflicts = checkout.conflict_log.conflicts(view)
        return Agenda(
            [conflict for conflict in conflicts if conflict.state in states or conflict.set_aside_by],
            checkout.conflict_log.duplicates(view),
            [describe(checkout, record) for record in proposals.proposed_on_their_own(view)],
            proposals.waiting_in(checkout),
            alike,
            due,
            [check for check in checks if check.concern],
            [describe(checkout, record) for record in view.reworded],
        )

    return await projects.store.run(gather)


@route(Role.PERSON)
async def merge(caller: Caller, request: Merge, projects: OpenProjects) -> DecisionInfo:
    checkout = await projects.enter_to_write(caller.cwd)

    def merge_pair() -> DecisionInfo:
        return describe(checkout, merging.merge(checkout, request.id, request.keep, caller.actor))

    return await projects.store.run(merge_pair)


@route(Role.PERSON)
async def resolve(
    caller: Caller, request: Resolve, projects: OpenProjects, sessions: LiveSessions, enforcer: Enforcer
) -> SettledConflict:
    checkout = await projects.personal()
    personal_conflicts = await projects.store.run(checkout.conflict_log.links, checkout.view)
    if not ids.starting_with(request.id, [conflict.id for conflict in personal_conflicts]):
        checkout = await projects.enter_to_write(caller.cwd)
    settled = await projects.store.run(_rule, checkout, request, caller.actor)
    return await follow_up(sessions, enforcer, checkout, settled, caller.actor)


def _rule(checkout: OpenCheckout, request: Resolve, actor: Actor) -> ConflictInfo:
    """Carry out a person's ruling. Runs on the store's thread."""
    checkout.refuse_ruling_on_a_teammate(request.id)
    log = checkout.conflict_log
    root = checkout.root
    conflict = log.find(checkout.view, request.id)
    if request.state_seen not in (None, conflict.state):
        raise AxiomError(f"Nothing was ruled: the conflict has become {conflict.state} since you saw it.")
    if request.outcome == "undo" or request.outcome == "dismiss" or request.outcome == "defer":
        return reconciling.settle_anew(log, root, conflict, request.outcome, "", request.note, actor)
    side = settling.side_of(conflict, request.keep or "")
    reconciling.require_as_seen(checkout.view.find(side), request.words_seen)
    if request.outcome == "exception":
        return reconciling.make_exception(log, root, conflict, side, request.rewording.paths, request.note, actor)
    if request.outcome == "amend":
        rules = checkout.finder.rules
        return reconciling.amend(log, rules, root, conflict, side, request.rewording, request.note, actor)
    return reconciling.settle_anew(log, root, conflict, "keep", side, request.note, actor)
