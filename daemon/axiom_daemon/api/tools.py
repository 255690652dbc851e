"""An agent's MCP tool calls."""

import heapq

from msgspec.structs import asdict, replace

from axiom_client.protocol.decisions import ConflictInfo, Draft
from axiom_client.protocol.memory import Added
from axiom_client.protocol.tools import AddDecision, GetProjectContext, QueryDecisions, ReviewDecision, ToolReply
from axiom_client.text import counted, one_line
from axiom_daemon.api.briefing import brief, brief_on_path, catch_up
from axiom_daemon.api.core import Place
from axiom_daemon.api.decisions import checked_query, record_and_check
from axiom_daemon.api.routing import Call, route
from axiom_daemon.conflicts import candidates, review
from axiom_daemon.decisions.lines import conflict_line, fitting, full_line, size
from axiom_daemon.projects.revisions import Held
from axiom_daemon.projects.view import View
from axiom_daemon.search.indexer import embedded_text
from axiom_daemon.sessions.briefing import importance

REPLY_BYTES = 6000
_QUERY_RESULTS = 10
_MOST_CANDIDATES = 300


@route
async def get_project_context(call: Call, request: GetProjectContext) -> ToolReply:
    place = await call.enter()
    core, audience = call.core, call.core.roster.audience_of(call.actor)
    if request.path:
        return ToolReply((await core.store.run(brief_on_path, core, place.root, request.path, call.actor)).text)
    if audience and audience.told and audience.is_lapsed:
        changes = await core.store.run(catch_up, core, place, call.actor, audience)
        return ToolReply(f"{changes or 'Nothing has changed since your briefing.'}\nCall again for the whole briefing.")
    return ToolReply((await core.store.run(brief, core, place, call.actor, "asked")).text)


@route
async def add_decision(call: Call, request: AddDecision) -> ToolReply:
    supersedes = (request.supersedes,) if isinstance(request.supersedes, str) else request.supersedes
    draft = replace(Draft(**asdict(request)), supersedes=tuple(filter(None, supersedes)))
    place = await call.enter()
    (added,) = await call.core.store.run(record_and_check, call, place, [draft], ())
    if added.new and (session := call.core.roster.get(call.actor.session)):
        session.own_decisions.add(f"{place.root}/{added.file}")
    lines = [_receipt(added), *_conflict_lines(added.conflicts)]
    if added.status == "active" and added.checked != "reviewed":
        lines += await _review_request(call, place, place.view.held[added.id], REPLY_BYTES - size(lines))
    return ToolReply("\n".join(lines))


def _receipt(added: Added) -> str:
    redacted = " A secret in it was redacted." if added.redacted else ""
    if not added.new:
        lost = (
            f" It is {added.status}; only a person can restore it."
            if added.status not in ("active", "proposed")
            else ""
        )
        return f"Already recorded as {added.id}; nothing was added.{lost}{redacted}"
    waiting = " It is a proposal, and binds nobody until a person agrees." if added.status == "proposed" else ""
    return f"Saved as {added.id} in {added.file}; commit it with your work.{waiting}{redacted}"


def _conflict_lines(conflicts: list[ConflictInfo]) -> list[str]:
    if not conflicts:
        return []
    shown = fitting(map(conflict_line, conflicts), REPLY_BYTES // 4)
    more = [f"- and {len(conflicts) - len(shown)} more"] * (len(shown) < len(conflicts))
    advice = "Tell the user. They settle it with `axiomctl resolve CONFLICT --keep DECISION`, or `--dismiss`."
    return ["CONFLICT with what this project has decided:", *shown, *more, advice]


async def _review_request(call: Call, place: Place, held: Held, budget: int) -> list[str]:
    others = place.view.live.copy()
    others.pop(held.key, None)
    if not others:
        await call.core.store.run(place.ledger.mark_reviewed, held, call.actor, [])
        return ["There is no other decision to compare it with."]
    hits = await call.core.retriever.search(place.project.id, others, embedded_text(held.decision))
    ranked = {each.key: each for each in hits.ranked(least_cosine=-1)}
    if len(ranked) < _MOST_CANDIDATES // 2 or len(others) <= _MOST_CANDIDATES:
        ranked |= {each.key: each for each in heapq.nlargest(_MOST_CANDIDATES, others.values(), key=importance)}
    ask = (
        f'Compare it with the decisions below, then call review_decision(id="{held.id}", conflicts=[…]) '
        "with those that cannot hold together with it, or [] if none:"
    )
    lines = candidates.lines_for(list(ranked.values()), len(others), budget - size([ask, hits.caveat]) - 60)
    if len(lines) == len(others):
        return [ask, *lines]
    return [ask, *lines, f"These are the closest {len(lines)} of {len(others):,}. {hits.caveat}".strip()]


@route
async def review_decision(call: Call, request: ReviewDecision) -> ToolReply:
    place = await call.enter()

    def submit() -> ToolReply:
        view = place.view
        held = view.find(request.id)
        review.submit(place.ledger, view, held, [(each.other, each.reason) for each in request.conflicts], call.actor)
        conflicts = place.ledger.open_conflicts(view, held.id)
        return ToolReply(
            "\n".join([f"Review of {held.id} recorded.", *(_conflict_lines(conflicts) or ["No conflict is open."])])
        )

    return await call.core.store.run(submit)


@route
async def query_decisions(call: Call, request: QueryDecisions) -> ToolReply:
    query = checked_query(request.query)
    place = await call.enter()
    view = place.view
    hits = await call.core.retriever.search(place.project.id, view.by_key, query)
    found = hits.ranked()[:_QUERY_RESULTS]
    closing = [hits.caveat] * bool(hits.caveat)
    if view.problems:
        closing.append(
            f"{counted(len(view.problems), 'file')} could not be read, such as {one_line(str(view.problems[0]), 300)}"
        )
    results = (
        full_line(held.decision, 900 if rank < 3 else 300, _standing(view, held)) for rank, held in enumerate(found)
    )
    lines = fitting(results, REPLY_BYTES - size(closing))
    await call.core.store.run(
        call.core.log, place, "query", call.actor, shown=[held.key for held in found[: len(lines)]]
    )
    return ToolReply("\n".join([*(lines or ["No decision matches."]), *closing]))


def _standing(view: View, held: Held) -> str:
    if view.worktree_of(held.id):
        return "pending in another worktree"
    if (status := view.status(held.id)) == "active":
        return ""
    winner = view.lost_to(held.id)
    return f"{status.upper()}, not in force" + (f"; see {winner}" if winner else "")
