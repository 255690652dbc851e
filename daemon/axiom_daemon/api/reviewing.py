"""The MCP tools that record a decision, judge it, and get out of a conflict."""

from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import Added, Resolve
from axiom_client.protocol.decisions import ConflictInfo, Draft
from axiom_client.protocol.tools import AddDecision, Question, ResolveContradiction, ReviewDecision, ToolReply, as_tuple
from axiom_client.text import one_line
from axiom_daemon.actor import DAEMON
from axiom_daemon.api import continuity
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.api.decisions import record_and_check
from axiom_daemon.api.drift import derived_from
from axiom_daemon.api.jobs import follow_up
from axiom_daemon.api.routing import Call, route
from axiom_daemon.conflicts import authority, candidates, review, settling
from axiom_daemon.conflicts.log import SEARCH, finding
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.decisions.lines import conflict_line, fitting, full_line, size
from axiom_daemon.decisions.recording import is_own_draft
from axiom_daemon.projects.record import DecisionRecord, embedded_text
from axiom_daemon.records.scope import overlap
from axiom_daemon.search.retrieval import Hits
from axiom_daemon.secrets import redact

REPLY_BYTES = 6000
_COUNTING_SECONDS = 2.0
# Only near copies reach this. Below it, cosine cannot tell a restatement from a contradiction.
_RESTATEMENT_COSINE = 0.8


@route
async def add_decision(call: Call, request: AddDecision) -> ToolReply:
    draft = replace(Draft(**asdict(request)), supersedes=as_tuple(request.supersedes))
    core, place = call.core, await call.enter()
    (added,) = await core.store.run(record_and_check, call, place, [draft], ())
    held = place.view.decisions[added.id]
    lines = [_receipt(added), *await core.store.run(_conflict_lines, call, place, added.conflicts)]
    if derived := str(await derived_from(core, place, held, _COUNTING_SECONDS)):
        effect = {"required": "stops", "advisory": "warns of", "informational": "notes"}[added.enforcement]
        lines.insert(1, one_line(f"From now on Axiom {effect}: {derived}", 600))
    if session := core.table.get(call.actor.session):
        session.own_decisions.update([f"{place.root}/{added.file}"] * added.new)
        session.audience(call.actor.subagent).knows([held.key])
        session.handoff.needs_no_reminder = True
        await continuity.update(
            core,
            session,
            lambda handoff: handoff.decisions.update({added.id: one_line(added.title, 100)} if added.new else {}),
        )
    if added.status in ("active", "proposed") and added.checked != "reviewed":
        flagged = {side for conflict in added.conflicts for side in (conflict.a, conflict.b) if side in "".join(lines)}
        lines += await _review_request(call, place, held, flagged, REPLY_BYTES - size(lines))
    return ToolReply("\n".join(lines), is_error=bool(added.conflicts))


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


def _conflict_lines(call: Call, place: OpenCheckout, conflicts: list[ConflictInfo]) -> list[str]:
    if not conflicts:
        return []
    shown = fitting(map(conflict_line, conflicts), REPLY_BYTES // 4)
    if audience := call.core.table.audience_of(call.actor):
        audience.knows(conflicts=(each.id for each in conflicts[: len(shown)]))
    more = [f"- and {len(conflicts) - len(shown)} more"] * (len(shown) < len(conflicts))
    first = conflicts[0]
    ways = [
        f'resolve_contradiction(id="{first.id}", keep="ask") asks them',
        *authority.ways_out(place.project, place.root, first, call.actor),
    ]
    is_held = authority.gate_exit(place.project, place.root, first, call.actor)
    advice = f"Tell the user. {'; '.join(ways)}." + " Until then your `git commit` is stopped." * bool(is_held)
    return ["CONFLICT with what this project has decided (do not add it again):", *shown, *more, advice]


async def candidates_for(
    core: Core, place: OpenCheckout, held: DecisionRecord, skipped: set[str]
) -> tuple[list[DecisionRecord], int, Hits[DecisionRecord]]:
    """The live decisions to compare `held` with, likeliest first; how many there are in all; and the search behind it."""
    view = place.view
    others = view.live.copy()
    for each in filter(None, map(view.get, (held.id, *skipped))):
        others.pop(each.key, None)
    hits = await core.retriever.search(place.project.id, others, embedded_text(held)) if others else Hits([], [], "")
    nearest = [each for each, _ in hits.nearest]
    return (
        await core.store.run(candidates.rank, held, others, place.checker.rules, nearest, hits.matching),
        len(others),
        hits,
    )


async def _review_request(
    call: Call, place: OpenCheckout, held: DecisionRecord, flagged: set[str], budget: int
) -> list[str]:
    core = call.core
    ranked, total, hits = await candidates_for(core, place, held, flagged)
    if not total and not flagged:
        await core.store.run(place.conflict_log.mark_reviewed, held, call.actor, [])
    if not total:
        return ["There is no other decision to compare it with."]
    heading = await core.store.run(_note_request, place, held, hits)
    if audience := core.table.audience_of(call.actor):
        audience.owed_reviews[held.key] = held
    heading.append(
        f'Its review is pending. Call review_decision(id="{held.id}", conflicts=[…]) with those below that cannot '
        "hold together with it, directly or through their consequences, or [] if none:"
    )
    lines = candidates.lines_for(ranked, total, budget - size(heading))
    if len(lines) == total:
        return heading + lines
    lines = fitting(lines, budget - size([*heading, hits.caveat]) - 50)
    return [*heading, *lines, f"These are the likeliest {len(lines)} of {total:,}. {hits.caveat}".strip()]


def _note_request(place: OpenCheckout, held: DecisionRecord, hits: Hits[DecisionRecord]) -> list[str]:
    """Mark the review as asked for, and link a restatement that only the model could see. Returns a line on any link."""
    conflict_log, view = place.conflict_log, place.view
    conflict_log.mark_asked([held.key])
    for other in (each for each, cosine in hits.nearest[:1] if cosine >= _RESTATEMENT_COSINE):
        if (
            overlap(held.decision.paths, other.decision.paths)
            and place.checker.rules.pair(held, other, view.live).could_be_restatement()
        ):
            conflict_log.add([finding(held, other, DUPLICATE, "They seem to say the same thing.", SEARCH)], DAEMON)
    alike = [each.a if each.b == held.id else each.b for each in conflict_log.duplicates(view, held.id)]
    return [f"It looks like a restatement of {', '.join(alike[:5])}. Both are kept, and linked."] * bool(alike)


@route
async def review_decision(call: Call, request: ReviewDecision) -> ToolReply:
    place = await call.enter()
    held = place.view.find(request.id)
    if request.conflicts is None:
        subject = full_line(held.decision, 1200)
        return ToolReply(
            "\n".join([subject, *await _review_request(call, place, held, set(), REPLY_BYTES - size([subject]))])
        )
    verdicts = [(each.other, each.reason) for each in request.conflicts]

    def submit() -> ToolReply:
        review.submit(place.conflict_log, place.view, held, verdicts, call.actor)
        lines = _conflict_lines(call, place, place.conflict_log.open_conflicts(place.view, held.id))
        return ToolReply("\n".join([f"Review of {held.id} recorded.", *(lines or ["No conflict is open."])]))

    return await call.core.store.run(submit)


@route
async def resolve_contradiction(call: Call, request: ResolveContradiction) -> ToolReply:
    place = await call.enter()
    reply = await call.core.store.run(_resolve, call, place, request)
    call.core.note_change()
    settled = next(
        (each for each in place.conflict_log.links(place.view) if each.id.startswith(request.id) and each.winner), None
    )
    if settled and (leftovers := (await follow_up(call, place, settled)).leftovers):
        return ToolReply(f"{reply.text}\n{leftovers}")
    return reply


def _resolve(call: Call, place: OpenCheckout, request: ResolveContradiction) -> ToolReply:
    project, root, agent, view = place.project, place.root, call.actor, place.view
    if own := view.get(request.id.strip().lower()):
        if request.keep or not is_own_draft(project, root, own.id, agent):
            listed = ", ".join(each.id for each in place.conflict_log.open_conflicts(view, own.id)) or "none is open"
            raise AxiomError(
                f"{own.id} is a decision, and you can withdraw only your own uncommitted ones. Give a conflict's id ({listed})."
            )
        settling.set_status(project, root, own, "retired", agent)
        return ToolReply(f"Withdrew {own.id}.")
    conflict = place.conflict_log.find(view, request.id)
    if conflict.state not in ("open", "deferred"):
        return ToolReply(
            f"Conflict {conflict.id} is already {conflict.state}{f'; {conflict.winner} was kept' * bool(conflict.winner)}."
        )
    keep = request.keep.strip().lower()
    if keep in ("", "defer") and authority.may_defer(project, root, conflict, agent):
        settling.settle(place.conflict_log, root, conflict, "defer", "", request.note, agent)
        return ToolReply(f"Deferred {conflict.id}; you can commit. Tell the user that it awaits `axiomctl review`.")
    if keep not in ("", "defer", "ask", "both", "dismiss"):
        winner = settling.side_of(conflict, keep)
        loser = conflict.a if winner == conflict.b else conflict.b
        if is_own_draft(project, root, loser, agent):
            settling.settle(place.conflict_log, root, conflict, "keep", winner, request.note, agent)
            return ToolReply(f"Withdrew your {loser}; {winner} stands.")
    ways = "".join(f" Or {way}." for way in authority.ways_out(project, root, conflict, agent))
    unanswered = f"No person answered, so {conflict.id} is unchanged. Ask the user to run `axiomctl review`.{ways}"
    return ToolReply(unanswered, is_error=True, question=_question(place, conflict, request.note))


def _question(place: OpenCheckout, conflict: ConflictInfo, note: str) -> Question:
    a, b = place.view.find(conflict.a), place.view.find(conflict.b)
    sides = [f"{name}: {full_line(held.decision, 400)[2:]}" for name, held in (("A", a), ("B", b))]
    said = [f"The agent says: {one_line(redact(note), 300)}"] * bool(note.strip())
    answers = {
        "Keep A": Resolve(conflict.id, "keep", a.id),
        "Keep B": Resolve(conflict.id, "keep", b.id),
        "Keep both": Resolve(conflict.id, "dismiss"),
        "Decide later": Resolve(conflict.id, "defer"),
    }
    message = "\n".join(["Two of this project's decisions conflict.", *sides, one_line(conflict.reason, 400), *said])
    return Question(message, answers, place.root, f"{a.key} {b.key}")
