"""The CLI's and the dashboard's requests to record, change and read decisions."""

from msgspec.structs import replace

from axiom_client.protocol.browsing import EditDecision
from axiom_client.protocol.decision_requests import (
    AddDecisions,
    AddedDecision,
    Briefing,
    Decide,
    DecisionDetail,
    GetContext,
    History,
    ListDecisions,
    Listing,
    Restore,
    Search,
    ShowDecision,
    Timeline,
)
from axiom_client.protocol.decisions import DecisionInfo
from axiom_daemon.actor import PERSON
from axiom_daemon.browsing.checks import waivers_of
from axiom_daemon.conflicts import history, restoring
from axiom_daemon.decisions import recording
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.projects.record import by_age
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search as SearchIndex
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.search import ranking
from axiom_daemon.services import briefing, check_listing
from axiom_daemon.services.checks import stale_ids, what_it_forbids
from axiom_daemon.services.decisions import add_decisions, prepare_all
from axiom_daemon.services.descriptions import describe, describe_with_links
from axiom_daemon.services.personal import NOT_SUPERSEDED, refuse_ids
from axiom_daemon.services.search import checked_query, search_decisions
from axiom_daemon.sessions.briefing import ASKED

_COUNTING_SECONDS = 10.0
_TIMELINE_DECISIONS = 25
_TIMELINE_COSINE = 0.3


@route(Role.ANYONE)
async def add(
    caller: Caller, request: AddDecisions, projects: OpenProjects, sessions: LiveSessions, enforcer: Enforcer
) -> list[AddedDecision]:
    if request.personal:
        caller.require_person()
        checkout = await projects.personal()
    else:
        checkout = await projects.enter_to_write(caller.cwd)
        superseded = [old_id for draft in request.drafts for old_id in draft.supersedes]
        await refuse_ids(projects, checkout, superseded, NOT_SUPERSEDED)
    if request.validate_only:
        await in_pool(prepare_all, checkout.view, request.drafts, request.labels)
        return []
    added = await add_decisions(projects, sessions, checkout, request.drafts, caller.actor, request.labels)
    if len(added) != 1:
        return added
    seconds = _COUNTING_SECONDS if request.counts_breaches else 0
    forbidden = await in_pool(what_it_forbids, enforcer, checkout, checkout.view.find(added[0].id), seconds)
    gives_way_to = await _winner_over(projects, caller, checkout, added[0].id)
    return [replace(added[0], derived=forbidden, gives_way_to=gives_way_to)]


async def _winner_over(projects: OpenProjects, caller: Caller, holder: OpenCheckout, decision_id: str) -> str | None:
    """Return the required decision of the caller's checkout that wins over a personal one, if there is one."""
    if not holder.project.is_personal or not caller.registry.locate_first([caller.cwd]):
        return None
    standing = await projects.personal_decisions_in(await projects.enter(caller.cwd))
    return standing.overruled.get(decision_id)


@route(Role.PERSON)
async def edit(caller: Caller, request: EditDecision, projects: OpenProjects) -> DecisionInfo:
    checkout = await projects.enter_holder_of(caller.cwd, request.id)

    def rewrite() -> DecisionInfo:
        record = checkout.view.find(request.id)
        recording.edit(
            checkout.project,
            checkout.root,
            record,
            request.revision,
            request.content,
            caller.actor,
            unlinks=request.unlink,
        )
        checkout.check_some()
        return describe(checkout, checkout.view.find(record.id))

    return await projects.store.run(rewrite)


@route(Role.PERSON)
async def decide(caller: Caller, request: Decide, projects: OpenProjects) -> DecisionInfo:
    checkout = await projects.enter_holder_of(caller.cwd, request.id)

    def set_status() -> DecisionInfo:
        record = checkout.view.find(request.id)
        if request.revision_seen:
            recording.require_revision(record, request.revision_seen)
        recording.set_status(checkout.project, checkout.root, record, request.status, caller.actor)
        return describe(checkout, checkout.view.find(record.id))

    return await projects.store.run(set_status)


@route(Role.PERSON)
async def restore(caller: Caller, request: Restore, projects: OpenProjects) -> list[DecisionInfo]:
    checkout = await projects.enter_holder_of(caller.cwd, request.id or "")

    def bring_back() -> list[DecisionInfo]:
        if request.id:
            ids = [restoring.restore(checkout.project, checkout.root, request.id, caller.actor)]
        else:
            ids = restoring.restore_vanished(checkout.project, checkout.root, caller.actor)
        view = checkout.view
        checkout.finder.advance(view)
        return [describe(checkout, view.decisions[record_id]) for record_id in ids if record_id in view.decisions]

    return await projects.store.run(bring_back)


@route(Role.ANYONE)
async def list_decisions(caller: Caller, request: ListDecisions, projects: OpenProjects, enforcer: Enforcer) -> Listing:
    personal = await projects.open(projects.personal_location)
    if request.personal and not caller.registry.locate_first([caller.cwd]):
        return await _listing_of(personal, request, projects, enforcer)
    checkout = await projects.enter(caller.cwd)
    own = await _listing_of(personal, request, projects, enforcer)
    overruled = (await projects.personal_decisions_in(checkout)).overruled
    decisions = [replace(decision, gives_way_to=overruled.get(decision.id)) for decision in own.decisions]
    if request.personal:
        return replace(own, decisions=decisions)
    listing = await _listing_of(checkout, request, projects, enforcer)
    return Listing(listing.decisions + decisions, listing.problems + own.problems, listing.caveat)


async def _listing_of(
    checkout: OpenCheckout, request: ListDecisions, projects: OpenProjects, enforcer: Enforcer
) -> Listing:
    stale = await stale_ids(projects, checkout)
    held = await in_pool(check_listing.how_held, enforcer, checkout.location, has_judge=projects.judge.is_on)

    def gather() -> Listing:
        view = checkout.view
        records = view.by_key.values() if request.all else view.active.values()
        decisions = [
            describe(checkout, record, is_stale=record.id in stale, held_by=held.get(record.id))
            for record in sorted(records, key=by_age)
        ]
        return Listing(decisions, checkout.problems, projects.store_problem)

    return await projects.store.run(gather)


@route(Role.ANYONE)
async def show(caller: Caller, request: ShowDecision, projects: OpenProjects, enforcer: Enforcer) -> DecisionDetail:
    checkout = await projects.enter_holder_of(caller.cwd, request.id)
    record = checkout.view.find(request.id)
    is_stale = False
    if request.counts_breaches and record.decision.paths:
        is_stale = record.id in await stale_ids(projects, checkout)
    seconds = _COUNTING_SECONDS if request.counts_breaches else 0
    forbidden = await in_pool(what_it_forbids, enforcer, checkout, record, seconds)
    detail = await projects.store.run(describe_with_links, checkout, record)
    view = checkout.view
    held = await in_pool(check_listing.how_held, enforcer, checkout.location, has_judge=projects.judge.is_on)
    checks = await check_listing.describe_all(projects, checkout, view.checks_by_decision.get(record.id, []))
    return replace(
        detail,
        stale=is_stale,
        derived=forbidden,
        held_by=held.get(record.id),
        checks=tuple(checks),
        waivers=tuple(waivers_of(record.id, view)),
        gives_way_to=await _winner_over(projects, caller, checkout, record.id),
    )


@route(Role.ANYONE)
async def timeline(caller: Caller, request: Timeline, projects: OpenProjects, index: SearchIndex) -> History:
    topic = checked_query(request.topic)
    checkout = await projects.enter(caller.cwd)
    view = checkout.view
    hits = await search_decisions(projects, index, checkout, view.by_key, topic)
    found = ranking.related(hits.scored, _TIMELINE_COSINE)[:_TIMELINE_DECISIONS]

    def gather() -> list[DecisionDetail]:
        return [describe_with_links(checkout, record) for record in history.lineage(checkout.conflict_log, view, found)]

    return History(await projects.store.run(gather), hits.meaning.caveat)


@route(Role.ANYONE)
async def search(caller: Caller, request: Search, projects: OpenProjects, index: SearchIndex) -> Listing:
    query = checked_query(request.query)
    checkout = await projects.enter(caller.cwd)
    personal = await projects.open(projects.personal_location)
    found = []
    caveat = ""
    for holder in (checkout, personal) if personal.view.decisions else (checkout,):
        among = holder.view.by_key if request.all else holder.view.live
        hits = await search_decisions(projects, index, holder, among, query)
        scores = {each.record.key: each.score for each in hits.scored}
        found += [(scores[record.key], holder, record) for record in ranking.related(hits.scored)[: request.limit]]
        caveat = caveat or hits.meaning.caveat
    best = sorted(found, key=lambda each: each[0], reverse=True)[: request.limit]
    decisions = await projects.store.run(lambda: [describe(holder, record) for _, holder, record in best])
    return Listing(decisions, checkout.problems + personal.problems, caveat)


@route(Role.ANYONE)
async def context(
    caller: Caller, request: GetContext, projects: OpenProjects, sessions: LiveSessions, index: SearchIndex
) -> Briefing:
    """Show the briefing as a person sees it, whoever asks: a command's output may never reach an agent's model."""
    if request.path:
        composed = await briefing.brief_on_path(projects, sessions, index, caller.cwd, request.path, PERSON)
    else:
        checkout = await projects.enter(caller.cwd)
        await in_pool(projects.scans.current, checkout.location)
        composed = await briefing.brief(projects, sessions, checkout, PERSON, ASKED)
    return Briefing(composed.text, [record.id for record in composed.shown], composed.left_out)
