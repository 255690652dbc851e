"""Requests that page through a project, draw it, and wait for it to change."""

import os
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import anyio
from msgspec.structs import asdict

from axiom_client.protocol.browsing import (
    AwaitChange,
    BrowseDecisions,
    CheckoutInfo,
    DecisionPage,
    EditDecision,
    GetGraph,
    GetSoul,
    Graph,
    ListCheckouts,
    ListVersions,
    Node,
    Version,
)
from axiom_client.protocol.decisions import Content, DecisionInfo
from axiom_daemon import clock
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.api.decisions import checked_query, fields_of
from axiom_daemon.api.routing import Call, route
from axiom_daemon.api.searching import search_decisions
from axiom_daemon.capture import proposals
from axiom_daemon.conflicts import history
from axiom_daemon.decisions import recording
from axiom_daemon.git import run as git
from axiom_daemon.projects import revisions
from axiom_daemon.projects.project import project_id
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records.reading import is_inside
from axiom_daemon.records.scope import stems
from axiom_daemon.store import audit

_LOOK_SECONDS = 0.1
# Some things change with no event, such as a killed agent's leases. The caller looks again this often.
_LONGEST_WAIT_SECONDS = 10
_CLOSE_COSINE = 0.3


@route
async def checkouts(call: Call, request: ListCheckouts) -> list[CheckoutInfo]:
    core = call.core

    def describe(root: str) -> CheckoutInfo | None:
        if not (os.path.isdir(root) and (location := core.registry.locate(root)) and location.root == root):
            return None
        counts = []
        if request.with_counts:
            place = core.open(location)
            proposed = sum(place.view.status(each) == "proposed" for each in place.view.decisions)
            counts = [
                len(place.conflict_log.open_conflicts(place.view)),
                proposed + len(proposals.waiting(core.db, place.project.id)),
            ]
        name, home = os.path.basename(location.project), os.path.realpath(Path.home())
        shown = f"~{root.removeprefix(home)}" if is_inside(home, root) else root
        return CheckoutInfo(
            project_id(root), root, shown, name, git.branch(location.git_dir), root != location.project, *counts
        )

    def roots() -> set[str]:
        known = {
            root for path in core.registry.paths for root in (path, *revisions.known_roots(core.db, project_id(path)))
        }
        return known | {place.root for place in core.places() if place.project.path in core.registry.paths}

    found = [await core.store.run(describe, root) for root in await core.store.run(roots)]
    return sorted(filter(None, found), key=lambda each: (each.name.lower(), each.is_worktree, each.root))


def _version(core: Core) -> str:
    return f"{core.started_at} {core.db.changes} {core.leases.version} {core.views_version} {len(core.registry.paths)}"


@route
async def await_change(call: Call, request: AwaitChange) -> str:
    with anyio.move_on_after(_LONGEST_WAIT_SECONDS), call.core.traffic.counting(-1):
        while _version(call.core) == request.seen and not call.core.is_stopping():  # noqa: ASYNC110 - no writer pays for it
            await anyio.sleep(_LOOK_SECONDS)
    return _version(call.core)


def _unapproved(place: OpenCheckout) -> set[str]:
    since, db = clock.stamp(datetime.now(UTC) - timedelta(days=1)), place.project.db
    approved = {
        each.subject for each in audit.since(db, place.project.id, "decision.status", since) if each.actor == "person"
    }
    approved |= {each.winner for each in place.view.rulings.values() if not each.agent}
    return {e.id for e in place.view.active.values() if e.decision.agent and e.decision.created >= since} - approved


@route
async def browse(call: Call, request: BrowseDecisions) -> DecisionPage:
    core, place = call.core, await call.enter()
    view, words, close, caveat = place.view, request.query.casefold().split(), list[DecisionRecord](), ""
    if words:
        hits = await search_decisions(core, place, view.by_key, checked_query(request.query))
        close, caveat = hits.ranked(least_cosine=_CLOSE_COSINE), hits.caveat

    def gather() -> DecisionPage:
        newest = sorted(view.by_key.values(), key=lambda held: held.age, reverse=True)
        named = [
            e
            for e in newest
            if all(word in f"{e.id} {e.decision.title} {' '.join(e.decision.paths)}".casefold() for word in words)
        ]
        allowed = _unapproved(place) if request.is_unapproved else None
        fitting = [
            held
            for held in {each.key: each for each in (*named, *close)}.values()
            if request.type in (None, held.decision.type) and request.enforcement in (None, held.decision.enforcement)
            if (allowed is None or held.id in allowed)
            and (held.decision.confidence or 0) >= (request.min_confidence or 0)
        ]
        found = [held for held in fitting if request.status in (None, view.status(held.id))]
        page = [
            DecisionInfo(**fields_of(place, held)) for held in found[request.offset : request.offset + request.limit]
        ]
        return DecisionPage(page, len(found), dict(Counter(view.status(held.id) for held in fitting)), caveat)

    return await core.store.run(gather)


@route
async def edit(call: Call, request: EditDecision) -> DecisionInfo:
    place = await call.enter()

    def work() -> DecisionInfo:
        recording.edit(
            place.project, place.root, place.view.find(request.id), request.revision, request.content, call.actor
        )
        place.checker.advance(place.view, 1)
        call.core.note_change()
        return DecisionInfo(**fields_of(place, place.view.find(request.id)))

    return await call.core.store.run(work)


@route
async def versions(call: Call, request: ListVersions) -> list[Version]:
    place = await call.enter()
    found = await call.core.store.run(
        revisions.versions, call.core.db, place.project.id, place.view.find(request.id).id
    )
    return [
        Version(
            seen,
            held.revision,
            held.decision.status,
            Content(**{name: asdict(held.decision)[name] for name in Content.__struct_fields__}),
        )
        for held, _, seen in found
        if isinstance(held, DecisionRecord)
    ]


@route
async def graph(call: Call, request: GetGraph) -> Graph:
    place = await call.enter()

    def gather() -> Graph:
        view, nodes = place.view, []
        for held in sorted(view.by_key.values(), key=lambda held: held.age):
            area = "/".join(stems(held.decision.paths)[0].split("/")[:2]).rstrip("/")
            nodes.append(
                Node(
                    held.id,
                    held.decision.title[:120],
                    view.status(held.id),
                    held.decision.type,
                    area,
                    held.decision.created[:16],
                )
            )
        return Graph(nodes, history.all_edges(place.conflict_log, place.checker.rules, view))

    return await call.core.store.run(gather)


@route
async def soul(call: Call, request: GetSoul) -> dict[str, str]:
    return (await call.enter()).view.soul
