"""Requests that read the audit trail."""

import os
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

from axiom_client.protocol.audit import (
    AuditEvent,
    AuditPage,
    AuditVerdict,
    CountStops,
    Digest,
    Entry,
    ExplainDecision,
    GetDigest,
    Knowledge,
    Known,
    QueryAudit,
    ReadAudit,
    Stops,
    VerifyAudit,
)
from axiom_client.protocol.enforcement import GetDrift
from axiom_client.protocol.sessions import Step
from axiom_client.text import counted
from axiom_daemon import clock
from axiom_daemon.api.conflicts import finish_rules
from axiom_daemon.api.drift import drift
from axiom_daemon.api.routing import Call, route
from axiom_daemon.guard import blocks
from axiom_daemon.projects import revisions
from axiom_daemon.projects.project import project_id
from axiom_daemon.sessions.steps import step_of
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database

_SHOWING = ("briefing", "injection", "query")
_LATEST_STOPS = 3


def _fields(event: AuditEvent) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.json.decode(event.payload or "{}")
    return fields


@route
async def read(call: Call, request: ReadAudit) -> list[AuditEvent]:
    await call.core.store.run(blocks.take_in, call.core.db)
    return await call.core.store.run(audit.page, call.core.db, request.after)


@route
async def verify(call: Call, request: VerifyAudit) -> AuditVerdict:
    return await call.core.store.read(audit.verify)


@route
async def query(call: Call, request: QueryAudit) -> AuditPage:
    project = project_id(call.location.project)

    def gather(db: Database) -> AuditPage:
        found = audit.search(db, project, request, request.limit + 1)
        entries = [Entry(e.seq, step_of(e), e.subject, e.hash, e.payload) for e in found[: request.limit]]
        return AuditPage(entries, len(found) > request.limit, audit.kinds(db, project))

    await call.core.store.run(blocks.take_in, call.core.db)
    return await call.core.store.read(gather)


@route
async def explain(call: Call, request: ExplainDecision) -> Knowledge:
    core, place = call.core, await call.enter()
    decision_id, project = place.view.find(request.id).id, place.project.id
    in_force = place.view.live.keys() | core.memories(place).keys()

    def gather(db: Database) -> Knowledge:
        events = audit.of_session(db, session) if (session := audit.recording_session(db, project, decision_id)) else []
        added = next((each for each in events if (each.kind, each.subject) == ("decision.added", decision_id)), None)
        # A subagent knows only what it was shown itself.
        earlier = [
            e
            for e in events
            if added and e.seq < added.seq and e.actor == added.actor and e.kind in (*_SHOWING, "prompt")
        ]
        keys = dict.fromkeys(key for each in earlier for key in _fields(each).get("shown", ()))
        titles = revisions.titles(db, (project, core.personal_id), keys)
        known = [
            Known(
                key.partition(":")[0], key.partition(":")[2], titles.get(key, "(no longer stored)"), key not in in_force
            )
            for key in keys
        ]
        return Knowledge(
            step_of(added) if added else None,
            list(map(step_of, earlier)),
            known,
            any(each.payload is None for each in earlier),
        )

    return await core.store.read(gather)


@route
async def count_stops(call: Call, request: CountStops) -> dict[str, Stops]:
    project = project_id(call.location.project)

    def gather(db: Database) -> dict[str, Stops]:
        counts: Counter[str] = Counter()
        latest: defaultdict[str, list[Step]] = defaultdict(list)
        for event in audit.since(db, project, "guard.blocked"):
            for rule in _fields(event).get("rules", ()):
                counts[rule] += 1
                if counts[rule] <= _LATEST_STOPS:
                    latest[rule].append(step_of(event))
        return {rule: Stops(count, latest[rule]) for rule, count in counts.most_common()}

    return await call.core.store.read(gather)


@route
async def digest(call: Call, request: GetDigest) -> Digest:
    core, place, now = call.core, await call.enter(), datetime.now(UTC)
    since, view = clock.stamp(now - timedelta(days=request.days)), place.view
    await finish_rules(core, place)
    code, conflicts = await drift(call, GetDrift()), await core.store.run(place.conflict_log.conflicts, view)

    def title(decision_id: str) -> str:
        return held.decision.title if (held := view.get(decision_id)) else decision_id

    def gather(db: Database) -> Digest:
        def events(kind: str) -> list[AuditEvent]:
            return list(audit.since(db, place.project.id, kind, since))

        stopped, briefings, injections = events("guard.blocked"), events("briefing"), events("injection")
        purged = sum(each.payload is None for each in (*stopped, *briefings, *injections))
        made = sorted(
            (held for held in view.decisions.values() if held.decision.created >= since), key=lambda held: held.age
        )
        return Digest(
            project=os.path.basename(place.project.path),
            since=since,
            until=clock.stamp(now),
            decisions=[e.decision.title + f" ({view.status(e.id)})" * (e.id not in view.active) for e in made],
            conflicts_found=len({each.subject for each in events("conflict.found")} & {each.id for each in conflicts}),
            rulings=[
                f"“{title(e.winner)}” was kept over “{title(e.loser)}”"
                if e.outcome == "keep"
                else f"“{title(e.a)}” and “{title(e.b)}”: {e.outcome}"
                for e in view.rulings.values()
                if e.created >= since
            ],
            open_conflicts=[f"“{each.a_title}” against “{each.b_title}”" for each in conflicts if each.state == "open"],
            blocks=len(stopped) + len(events("commit.blocked")),
            blocks_by_rule=dict(
                Counter(title(rule) for each in stopped for rule in _fields(each).get("rules", ())).most_common()
            ),
            overrides=len(events("guard.allowed")),
            drift=dict(Counter(each.title for each in code.violations).most_common()),
            sessions=len({each.session for each in briefings}),
            briefings=len(briefings),
            injections=len(injections),
            context_bytes=sum(_fields(each).get("bytes", 0) for each in (*briefings, *injections)),
            caveats=[f"{counted(purged, 'event')} had been purged, so their rules and sizes are not counted."]
            * bool(purged)
            + [f"Could not read {each}" for each in code.problems],
        )

    return await core.store.read(gather)
