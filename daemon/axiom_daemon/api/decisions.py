"""A person's requests to record and read decisions."""

from typing import Any

import anyio.to_thread
from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.decision_requests import (
    AddDecisions,
    Added,
    Briefing,
    Detail,
    GetContext,
    History,
    ListDecisions,
    Listing,
    Search,
    ShowDecision,
    Timeline,
)
from axiom_client.protocol.decisions import DecisionInfo, Draft
from axiom_daemon.api.briefing import brief, brief_on_path
from axiom_daemon.api.core import OpenCheckout
from axiom_daemon.api.drift import derived_from
from axiom_daemon.api.routing import Call, route
from axiom_daemon.api.searching import search_decisions
from axiom_daemon.conflicts import history
from axiom_daemon.decisions import recording
from axiom_daemon.enforcement import staleness
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records import layout
from axiom_daemon.secrets import redact, without_secrets

_MAX_QUERY_CHARACTERS = 20_000
_COUNTING_SECONDS = 10.0
_TIMELINE_DECISIONS = 25
_TIMELINE_COSINE = 0.3


def fields_of(place: OpenCheckout, held: DecisionRecord) -> dict[str, Any]:
    """The fields of a `DecisionInfo`."""
    view = place.view
    return asdict(held.decision) | {
        "status": view.status(held.id),
        "revision": held.revision,
        "file": f"{layout.FOLDER}/{held.name}",
        "checked": place.conflict_log.how_checked(view, held),
        "superseded_by": view.lost_to(held.id),
        "pending_from": view.worktree_of(held.id),
    }


def record_and_check(
    call: Call, place: OpenCheckout, drafts: list[Draft], labels: tuple[str, ...], *, dry: bool = False
) -> list[Added]:
    """Runs on the store's thread."""
    prepared = []
    for number, draft in enumerate(drafts):
        try:
            prepared.append(recording.prepare(place.view, draft))
        except AxiomError as error:
            if not labels:
                raise
            raise UsageError(f"{labels[number]}: {error}") from error
    if dry:
        return []
    results = recording.record(place.project, place.root, prepared, call.actor)
    view = place.view
    place.checker.advance(view)
    staleness.note_present(place.project, place.root, (view.decisions[each] for each, is_new in results if is_new))
    call.core.note_change()
    return [
        Added(
            **fields_of(place, view.decisions[decision_id]),
            new=is_new,
            conflicts=place.conflict_log.open_conflicts(view, decision_id),
            duplicates=place.conflict_log.duplicates(view, decision_id),
            redacted=without_secrets(draft) is not draft,
        )
        for draft, (decision_id, is_new) in zip(drafts, results, strict=True)
    ]


def checked_query(query: str) -> str:
    if not query.strip():
        raise UsageError("The query is empty. Give a topic or a plan to look for.")
    if len(query) > _MAX_QUERY_CHARACTERS:
        raise UsageError(f"The query is over {_MAX_QUERY_CHARACTERS:,} characters. Shorten it.")
    return redact(query)


@route
async def add(call: Call, request: AddDecisions) -> list[Added]:
    place = await call.enter()
    added = await call.core.store.run(
        record_and_check, call, place, request.drafts, request.labels, dry=request.validate_only
    )
    if len(added) == 1:
        return [
            replace(
                added[0], derived=await derived_from(call.core, place, place.view.find(added[0].id), _COUNTING_SECONDS)
            )
        ]
    return added


@route
async def listing(call: Call, request: ListDecisions) -> Listing:
    place = await call.enter()

    def gather() -> Listing:
        view = place.view
        stale = staleness.stale_ids(place.project, place.root)
        chosen = sorted((view.by_key if request.all else view.active).values(), key=lambda held: held.age)
        return Listing(
            [DecisionInfo(**fields_of(place, held), stale=held.id in stale) for held in chosen],
            view.problems,
            call.core.store_problem,
        )

    return await call.core.store.run(gather)


@route
async def show(call: Call, request: ShowDecision) -> Detail:
    place = await call.enter()
    core, held = call.core, place.view.find(request.id)
    is_stale = (
        request.counts_breaches
        and bool(held.decision.paths)
        and held.id in await core.store.run(staleness.stale_ids, place.project, place.root)
    )
    derived = await derived_from(core, place, held, _COUNTING_SECONDS * request.counts_breaches)
    return replace(await core.store.run(_detail, place, held), stale=is_stale, derived=derived)


def _detail(place: OpenCheckout, held: DecisionRecord) -> Detail:
    edges = history.edges(place.conflict_log, place.checker.rules, place.view, held)
    return Detail(**fields_of(place, held), conflicts=place.conflict_log.conflicts(place.view, held.id), edges=edges)


@route
async def timeline(call: Call, request: Timeline) -> History:
    topic = checked_query(request.topic)
    place = await call.enter()
    view = place.view
    hits = await search_decisions(call.core, place, view.by_key, topic)
    found = hits.ranked(least_cosine=_TIMELINE_COSINE)[:_TIMELINE_DECISIONS]
    details = await call.core.store.run(
        lambda: [_detail(place, held) for held in history.lineage(place.conflict_log, view, found)]
    )
    return History(details, hits.caveat)


@route
async def search(call: Call, request: Search) -> Listing:
    query = checked_query(request.query)
    place = await call.enter()
    view = place.view
    hits = await search_decisions(call.core, place, view.by_key if request.all else view.live, query)
    found = [DecisionInfo(**fields_of(place, held)) for held in hits.ranked()[: request.limit]]
    return Listing(found, view.problems, hits.caveat)


@route
async def context(call: Call, request: GetContext) -> Briefing:
    if request.path:
        composed = await call.core.store.run(brief_on_path, call.core, call.cwd, request.path, call.actor)
    else:
        place = await call.enter()
        await anyio.to_thread.run_sync(call.core.scans.of, place.location)
        composed = await call.core.store.run(brief, call.core, place, call.actor, "asked")
    return Briefing(composed.text, [held.id for held in composed.shown], composed.left_out)
