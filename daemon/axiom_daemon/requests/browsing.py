"""The dashboard's requests to page through a project, draw it, and wait for it to change."""

import os
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import anyio

from axiom_client.protocol.browsing import (
    AwaitChange,
    BrowseDecisions,
    CheckoutInfo,
    DecisionPage,
    GetGraph,
    Graph,
    ListCheckouts,
    ListVersions,
    Node,
    Version,
)
from axiom_client.protocol.decisions import Content
from axiom_daemon import clock
from axiom_daemon.capture import proposals
from axiom_daemon.conflicts import history
from axiom_daemon.git import head
from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import DecisionRecord, by_age
from axiom_daemon.projects.registry import Registry, project_id
from axiom_daemon.projects.view import View
from axiom_daemon.records.reading import is_inside
from axiom_daemon.records.scope import stems
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.search import ranking
from axiom_daemon.services.descriptions import describe
from axiom_daemon.services.search import checked_query, search_decisions
from axiom_daemon.store import audit
from axiom_daemon.store.revisions import known_roots
from axiom_shims.location import Location

_LOOK_SECONDS = 0.1
# Some things change with no event, such as a killed agent's leases. The caller looks again this often.
_LONGEST_WAIT_SECONDS = 10
_CLOSE_COSINE = 0.3
_NODE_TITLE_BYTES = 120


@route(Role.ANYONE)
async def list_checkouts(caller: Caller, request: ListCheckouts, projects: OpenProjects) -> list[CheckoutInfo]:
    store = projects.store
    registry = projects.registry
    roots = {checkout.root for checkout in projects.checkouts() if checkout.project.path in registry.paths}
    for path in registry.paths:
        roots.update([path, *await store.run(known_roots, store.db, project_id(path))])
    found = []
    for location in await in_pool(_existing_checkouts, registry, roots):
        counts: tuple[int, ...] = ()
        if request.with_counts:
            counts = await store.run(_count_waiting, await projects.open(location))
        found.append(await in_pool(_checkout_info, location, counts))
    return sorted(found, key=lambda info: (info.name.lower(), info.is_worktree, info.root))


def _existing_checkouts(registry: Registry, roots: set[str]) -> list[Location]:
    locations = [registry.locate(root) for root in roots if os.path.isdir(root)]
    return list({location for location in locations if location and location.root in roots})


def _count_waiting(checkout: OpenCheckout) -> tuple[int, int]:
    """Count a checkout's open conflicts, and its proposals."""
    view = checkout.view
    proposed = [decision_id for decision_id in view.decisions if view.status(decision_id) == "proposed"]
    captured = proposals.waiting(checkout.project.db, checkout.project.id)
    return len(checkout.conflict_log.open_conflicts(view)), len(proposed) + len(captured)


def _checkout_info(location: Location, counts: tuple[int, ...]) -> CheckoutInfo:
    root = location.root
    home = os.path.realpath(Path.home())
    shown = f"~{root.removeprefix(home)}" if is_inside(home, root) else root
    name = os.path.basename(location.project)
    return CheckoutInfo(
        project_id(root), root, shown, name, head.branch(location.git_dir), root != location.project, *counts
    )


@route(Role.ANYONE)
async def await_change(
    caller: Caller, request: AwaitChange, projects: OpenProjects, sessions: LiveSessions, tasks: Tasks
) -> str:
    def version() -> str:
        # A file that breaks changes a snapshot, and writes nothing to the database.
        snapshots = sum(checkout.project.snapshot.version for checkout in projects.checkouts())
        parts = (
            tasks.started_at,
            projects.store.db.changes,
            sessions.leases.version,
            snapshots,
            len(projects.registry.paths),
        )
        return " ".join(map(str, parts))

    with anyio.move_on_after(_LONGEST_WAIT_SECONDS), tasks.only_waiting():
        while version() == request.seen and not tasks.stopping.is_set():  # noqa: ASYNC110 - polling costs no writer anything
            await anyio.sleep(_LOOK_SECONDS)
    return version()


@route(Role.ANYONE)
async def browse(caller: Caller, request: BrowseDecisions, projects: OpenProjects, search: Search) -> DecisionPage:
    checkout = await projects.enter(caller.cwd)
    view = checkout.view
    close: list[DecisionRecord] = []
    caveat = ""
    if request.query.strip():
        hits = await search_decisions(projects, search, checkout, view.by_key, checked_query(request.query))
        close = ranking.related(hits.scored, _CLOSE_COSINE)
        caveat = hits.meaning.caveat

    def gather() -> DecisionPage:
        matching = {record.key: record for record in (*_with_words(view, request.query), *close)}
        records = [record for record in matching.values() if _passes_filters(record, request)]
        if request.is_unapproved:
            unapproved = _unapproved_ids(checkout)
            records = [record for record in records if record.id in unapproved]
        counts_by_status: Counter[str] = Counter(view.status(record.id) for record in records)
        if request.status:
            records = [record for record in records if view.status(record.id) == request.status]
        page = [describe(checkout, record) for record in records[request.offset : request.offset + request.limit]]
        return DecisionPage(page, len(records), dict(counts_by_status), caveat)

    return await projects.store.run(gather)


def _with_words(view: View, query: str) -> list[DecisionRecord]:
    """Return the decisions whose id, title and paths hold every word of the query, newest first."""
    words = query.casefold().split()
    found = []
    for record in sorted(view.by_key.values(), key=by_age, reverse=True):
        text = f"{record.id} {record.decision.title} {' '.join(record.decision.paths)}".casefold()
        if all(word in text for word in words):
            found.append(record)
    return found


def _passes_filters(record: DecisionRecord, request: BrowseDecisions) -> bool:
    decision = record.decision
    return (
        request.type in (None, decision.type)
        and request.enforcement in (None, decision.enforcement)
        and (decision.confidence or 0) >= (request.min_confidence or 0)
    )


def _unapproved_ids(checkout: OpenCheckout) -> set[str]:
    """Return the active decisions that agents made in the last day, and that no person has approved or kept."""
    project = checkout.project
    view = checkout.view
    since = clock.stamp(datetime.now(UTC) - timedelta(days=1))
    recent = {
        record.id for record in view.active.values() if record.decision.agent and record.decision.created >= since
    }
    changes = audit.since(project.db, project.id, "decision.status", since)
    approved = {event.subject for event in changes if event.actor == "person"}
    kept = {ruling.winner for ruling in view.rulings.values() if not ruling.agent}
    return recent - approved - kept


@route(Role.ANYONE)
async def list_versions(caller: Caller, request: ListVersions, projects: OpenProjects) -> list[Version]:
    checkout = await projects.enter(caller.cwd)
    decision_id = checkout.view.find(request.id).id
    versions = []
    for record, _, seen in await projects.store.run(
        revisions.versions, projects.store.db, checkout.project.id, decision_id
    ):
        if isinstance(record, DecisionRecord):
            content = Content(**{name: getattr(record.decision, name) for name in Content.__struct_fields__})
            versions.append(Version(seen, record.revision, record.decision.status, content))
    return versions


@route(Role.ANYONE)
async def graph(caller: Caller, request: GetGraph, projects: OpenProjects) -> Graph:
    checkout = await projects.enter(caller.cwd)

    def gather() -> Graph:
        view = checkout.view
        nodes = [_node(view, record) for record in sorted(view.by_key.values(), key=by_age)]
        return Graph(nodes, history.all_edges(checkout.conflict_log, checkout.finder.rules, view))

    return await projects.store.run(gather)


def _node(view: View, record: DecisionRecord) -> Node:
    decision = record.decision
    top_two_folders = stems(decision.paths)[0].split("/")[:2]
    area = "/".join(top_two_folders).rstrip("/")
    minute = decision.created[:16]
    return Node(
        record.id, decision.title_with_scope(_NODE_TITLE_BYTES), view.status(record.id), decision.type, area, minute
    )
