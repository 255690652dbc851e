"""The digest: what happened in a project over the last days."""

import os
from collections import Counter
from datetime import UTC, datetime, timedelta

from axiom_client.protocol.audit import AuditEvent, Digest, GetDigest
from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.text import counted
from axiom_daemon import clock
from axiom_daemon.checks.tally import Tally
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.guard import blocks
from axiom_daemon.projects.record import by_age
from axiom_daemon.projects.view import View
from axiom_daemon.records.ruling import Ruling
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services.checks import check_all_code
from axiom_daemon.sessions.steps import payload_of
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database


@route(Role.ANYONE)
async def digest(
    caller: Caller, request: GetDigest, projects: OpenProjects, enforcer: Enforcer, tasks: Tasks
) -> Digest:
    checkout = await projects.enter(caller.cwd)
    await projects.finish_checking(checkout)
    drift = await check_all_code(projects, enforcer, tasks, checkout)
    await projects.store.run(blocks.audit_waiting, projects.store.db)
    conflicts = await projects.store.run(checkout.conflict_log.conflicts, checkout.view)
    return await projects.store.read(lambda db: _sum_up(db, checkout, request.days, conflicts, drift))


def _sum_up(db: Database, checkout: OpenCheckout, days: int, conflicts: list[ConflictInfo], drift: Tally) -> Digest:
    view = checkout.view
    now = datetime.now(UTC)
    since = clock.stamp(now - timedelta(days=days))

    def events(*kinds: str) -> list[AuditEvent]:
        return [event for kind in kinds for event in audit.since(db, checkout.project.id, kind, since)]

    blocked = events("guard.blocked", "commit.blocked")
    briefings = events("briefing")
    injections = events("injection")
    blocks_by_rule: Counter[str] = Counter()
    for event in blocked:
        payload = payload_of(event)
        blocks_by_rule.update(_title(view, rule) for rule in payload.get("rules") or payload.get("decisions", ()))
    found_ids = {event.subject for event in events("conflict.found")}
    places_by_title: Counter[str] = Counter()
    for places, first in drift.most_broken_first():
        places_by_title[first.check.title_with_scope] += places

    caveats = []
    if purged := [event for event in (*blocked, *briefings, *injections) if event.payload is None]:
        caveats.append(f"{counted(len(purged), 'event')} had been purged, so their rules and sizes are not counted.")
    caveats += [f"Could not read {problem}" for problem in (*view.problems, *drift.unchecked)]
    return Digest(
        project=os.path.basename(checkout.project.path),
        since=since,
        until=clock.stamp(now),
        decisions=_decisions_since(view, since),
        conflicts_found=len([conflict for conflict in conflicts if conflict.id in found_ids]),
        rulings=[_describe_ruling(view, ruling) for ruling in view.rulings.values() if ruling.created >= since],
        open_conflicts=[conflict.sides for conflict in conflicts if conflict.state == "open"],
        blocks=len(blocked),
        blocks_by_rule=dict(blocks_by_rule.most_common()),
        overrides=len(events("guard.allowed", "breach.allowed")),
        drift=dict(places_by_title.most_common()),
        sessions=len({event.session for event in briefings}),
        briefings=len(briefings),
        injections=len(injections),
        context_bytes=sum(payload_of(event).get("bytes", 0) for event in (*briefings, *injections)),
        caveats=caveats,
    )


def _decisions_since(view: View, since: str) -> list[str]:
    """Return the titles of the decisions made since a time, with the status of any that is not in force."""
    titles = []
    for record in sorted(view.decisions.values(), key=by_age):
        if record.decision.created < since:
            continue
        status = "" if record.id in view.active else f" ({view.status(record.id)})"
        titles.append(record.decision.title_with_scope() + status)
    return titles


def _describe_ruling(view: View, ruling: Ruling) -> str:
    if ruling.outcome == "keep":
        return f"“{_title(view, ruling.winner)}” was kept over “{_title(view, ruling.loser)}”"
    if ruling.state == "excepted":
        general = _title(view, ruling.other_side(ruling.exception))
        return f"“{_title(view, ruling.exception)}” is an exception to “{general}”"
    outcome = ruling.state if ruling.state in ("amended", "cleared") else ruling.outcome
    return f"“{_title(view, ruling.a)}” and “{_title(view, ruling.b)}”: {outcome}"


def _title(view: View, decision_id: str) -> str:
    """Return a decision's title, or the id itself if it is a rule's or an unknown decision's."""
    record = view.get(decision_id)
    return record.decision.title_with_scope() if record else decision_id
