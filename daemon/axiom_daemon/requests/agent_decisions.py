"""The MCP tools that record a decision and review it."""

from typing import NamedTuple

from msgspec.structs import asdict, replace

from axiom_client.protocol.decision_requests import AddedDecision
from axiom_client.protocol.decisions import ConflictInfo, Draft
from axiom_client.protocol.tools import AddDecision, ReviewDecision, ToolReply, as_tuple
from axiom_client.text import one_line
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.conflicts import authority, candidates, review, sharing
from axiom_daemon.conflicts.approval import approval_request
from axiom_daemon.conflicts.findings import SEARCH, finding
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.decisions.lines import byte_size, conflict_line, full_line, lines_that_fit
from axiom_daemon.decisions.ownership import decisions_of
from axiom_daemon.enforcement.checkable import looks_checkable
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.projects.record import DecisionRecord, embedded_text
from axiom_daemon.records.scope import overlap
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.runtime.teams import Teams
from axiom_daemon.search.retrieval import Hits
from axiom_daemon.services import chores, personal, teammates
from axiom_daemon.services.checks import what_it_forbids
from axiom_daemon.services.decisions import add_decisions
from axiom_daemon.services.privacy import unless_private
from axiom_daemon.services.search import candidates_for
from axiom_daemon.services.team import comparing
from axiom_daemon.sessions.inbox import Inbox

REPLY_BYTES = 6000
_COUNTING_SECONDS = 2.0
_FOOTER_BYTES = 50
_MOST_RESTATED = 5
# Only near copies reach this. Below it, cosine cannot tell a restatement from a contradiction.
_RESTATEMENT_COSINE = 0.8
_EFFECTS = {"required": "stops", "advisory": "warns of", "informational": "notes"}


class _Reviewer(NamedTuple):
    """The agent that is asked to compare a decision with the others."""

    actor: Actor
    inbox: Inbox


class _ConflictReport(NamedTuple):
    lines: list[str]
    shown: list[ConflictInfo]


@route(Role.ANYONE)
async def add_decision(
    caller: Caller,
    request: AddDecision,
    projects: OpenProjects,
    sessions: LiveSessions,
    search: Search,
    enforcer: Enforcer,
    tasks: Tasks,
    teams: Teams,
) -> ToolReply:
    """Record a decision, say what it conflicts with and forbids, and ask the agent to review it."""
    draft = replace(Draft(**asdict(request)), supersedes=as_tuple(request.supersedes))
    checkout = await projects.enter_to_write(caller.cwd)
    await personal.refuse_ids(projects, checkout, draft.supersedes, personal.NOT_SUPERSEDED)
    tasks.spawn(search.retriever.expect, checkout.project.id, embedded_text(draft))  # For the review, during the write.
    (added,) = await add_decisions(projects, sessions, checkout, [draft], caller.actor)
    record = checkout.view.decisions[added.id]
    reviewer = _Reviewer(caller.actor, sessions.inbox_of(caller.actor))
    if added.status != "proposed":  # Or the agent would next be told that it is no longer in force.
        reviewer.inbox.note_seen(decisions=[record.key])

    lines = [_receipt(checkout, added)]
    forbidden = await in_pool(what_it_forbids, enforcer, checkout, record, _COUNTING_SECONDS)
    if forbidden_text := str(forbidden):
        lines.append(one_line(f"From now on Axiom {_EFFECTS[added.enforcement]}: {forbidden_text}", 600))
    elif added.status == "active" and (added.enforcement == "required" or looks_checkable(record.decision)):
        lines.append(
            f'No call is checked against it. If a program could tell when it is broken, add_check(decision="{record.id}") '
            "says how to make it hold."
        )
    lines += await personal.note_on_clash(projects, checkout, added.id)
    if replacements := [conflict for conflict in added.conflicts if conflict.proposal == added.id]:
        reviewer.inbox.note_seen(conflicts=[conflict.id for conflict in replacements])
        lines += approval_request(checkout.view, record, replacements)
    conflicts = [conflict for conflict in added.conflicts if not conflict.proposal]
    report = await _report_conflicts(projects, checkout, reviewer, conflicts)
    lines += report.lines
    if link := teams.of(checkout.location):
        await comparing.update_rules(link, projects, checkout.location)
    of_teammates = await projects.store.run(teammates.report_on, checkout, record)
    reviewer.inbox.note_seen(conflicts=of_teammates.conflict_ids)
    lines += of_teammates.lines
    needs_review = added.status in ("active", "proposed") and added.checked != "reviewed"
    if needs_review and _is_own(checkout, record, caller.actor):
        shown = report.shown + replacements
        flagged = {conflict.a for conflict in shown} | {conflict.b for conflict in shown}
        lines += await _ask_for_review(
            projects, search, checkout, reviewer, record, flagged, REPLY_BYTES - byte_size(lines)
        )
    # The decision is saved either way. A conflict is marked as an error because the agent must stop and act on it,
    # and may skim a reply that succeeded. The text says that the decision was saved, so that it is not added again.
    return ToolReply("\n".join(lines), is_error=bool(conflicts or of_teammates.conflict_ids))


@route(Role.ANYONE)
async def review_decision(
    caller: Caller, request: ReviewDecision, projects: OpenProjects, sessions: LiveSessions, search: Search
) -> ToolReply:
    """Record an agent's review of a decision or, if it gives none, show it what to compare the decision with."""
    checkout = await projects.enter(caller.cwd)
    named = [request.id, *(contradiction.other for contradiction in request.conflicts or ())]
    await personal.refuse_ids(projects, checkout, named, personal.NOT_REVIEWED)
    record = checkout.view.find(request.id)
    reviewer = _Reviewer(caller.actor, sessions.inbox_of(caller.actor))
    offer = None
    if not reviewer.inbox.has_been_told(_listed_topic(record)):
        offer = await projects.store.run(chores.offer_of, checkout, caller.actor, record)
    if request.conflicts is None:
        if offer and chores.is_unanswered(checkout, offer):
            return ToolReply(chores.ANSWER_FIRST)
        subject = full_line(record.decision, 1200)
        lines = await _ask_for_review(
            projects, search, checkout, reviewer, record, set(), REPLY_BYTES - byte_size([subject])
        )
        return ToolReply("\n".join([subject, *lines]))

    claims = [(contradiction.other, contradiction.reason) for contradiction in request.conflicts]
    compared = offer.rivals if offer and not offer.is_whole_log else ()
    conflicts = await projects.store.run(_record_review, checkout, record, claims, caller.actor, compared)
    if offer:
        reviewer.inbox.note_seen(conflicts=[conflict.id for conflict in conflicts])
        return ToolReply(chores.receipt(checkout, has_conflicts=bool(conflicts)))
    report = await _report_conflicts(projects, checkout, reviewer, conflicts)
    lines = report.lines or ["No conflict is open."]
    advice = unless_private(checkout.location, "; commit .axiom/ with your work")
    return ToolReply("\n".join([f"Review of {record.id} recorded{advice}.", *lines]))


def _record_review(
    checkout: OpenCheckout,
    record: DecisionRecord,
    claims: list[tuple[str, str]],
    actor: Actor,
    compared: tuple[str, ...],
) -> list[ConflictInfo]:
    """Store a review and write its file, on the store's thread. Returns the decision's open conflicts.

    With `compared` it is a spot check, which can add a conflict but clears none and lifts no check.
    """
    conflict_log = checkout.conflict_log
    if compared:
        conflict_log.add(review.findings_from(checkout.view, record, claims, actor).values(), actor)
    else:
        review.submit(conflict_log, checkout.view, record, claims, actor)
    sharing.share(conflict_log, checkout.root, record, actor, compared)
    return [conflict for conflict in conflict_log.open_conflicts(checkout.view, record.id) if not conflict.proposal]


def _listed_topic(record: DecisionRecord) -> str:
    """Return the topic under which an agent has been given the full list to compare a decision with."""
    return f"listed {record.key}"


def _is_own(checkout: OpenCheckout, record: DecisionRecord, actor: Actor) -> bool:
    if author := checkout.project.snapshot.author_of(record):
        return actor.session in (author.session, record.decision.session)
    return actor.session == record.decision.session


def _receipt(checkout: OpenCheckout, added: AddedDecision) -> str:
    if added.new:
        advice = unless_private(checkout.location, "; commit it with your work")
        sentences = [f"Saved as {added.id} in {added.file}{advice}."]
        if added.status == "proposed":
            sentences.append("It is a proposal, and binds nobody until a person agrees.")
    else:
        sentences = [f"Already recorded as {added.id}; nothing was added."]
        if added.status not in ("active", "proposed"):
            sentences.append(f"It is {added.status}; only a person can restore it.")
    return " ".join([*sentences, *added.dropped])


async def _report_conflicts(
    projects: OpenProjects, checkout: OpenCheckout, reviewer: _Reviewer, conflicts: list[ConflictInfo]
) -> _ConflictReport:
    """List a decision's open conflicts, with what the agent can do about the first."""
    if not conflicts:
        return _ConflictReport([], [])
    lines = lines_that_fit((conflict_line(conflict) for conflict in conflicts), REPLY_BYTES // 4)
    shown = conflicts[: len(lines)]
    reviewer.inbox.note_seen(conflicts=[conflict.id for conflict in shown])
    if len(shown) < len(conflicts):
        lines.append(f"- and {len(conflicts) - len(shown)} more")

    first = conflicts[0]
    ownership = await projects.ownership(checkout, reviewer.actor)
    ways_out = await projects.store.run(authority.ways_out, ownership, first)
    ways = [f'resolve_contradiction(id="{first.id}", keep="ask") asks them', *ways_out]
    advice = f"Tell the user. {'; '.join(ways)}."
    made_at = await in_pool(decisions_of, checkout.project.snapshot, checkout.root, reviewer.actor.session)
    if ways_out and authority.made_the_later_side(checkout.view, first, made_at):
        advice += " Until then your `git commit` is stopped."
    return _ConflictReport(
        ["CONFLICT with what this project has decided (do not add it again):", *lines, advice], shown
    )


async def _ask_for_review(
    projects: OpenProjects,
    search: Search,
    checkout: OpenCheckout,
    reviewer: _Reviewer,
    record: DecisionRecord,
    flagged: set[str],
    budget: int,
) -> list[str]:
    """List the decisions to compare one with, in `budget` bytes, other than those that are `flagged` already."""
    likeliest, total, hits = await candidates_for(projects, search, checkout, record, flagged)
    if not total:
        if not flagged:
            await projects.store.run(checkout.conflict_log.mark_reviewed, record, reviewer.actor, [])
        return ["There is no other decision to compare it with."]

    heading = []
    if restated := await projects.store.run(_note_review_asked, checkout, record, hits):
        heading.append(
            f"It looks like a restatement of {', '.join(restated[:_MOST_RESTATED])}. Both are kept, and linked."
        )
    reviewer.inbox.mark_told(_listed_topic(record))
    if _is_own(checkout, record, reviewer.actor):
        reviewer.inbox.owed_reviews[record.key] = record
    heading.append(
        f'Its review is pending. Call review_decision(id="{record.id}", conflicts=[…]) with those below that cannot '
        "hold together with it, directly or through their consequences, or [] if none:"
    )
    lines = candidates.candidate_lines(likeliest, total, budget - byte_size(heading))
    if len(lines) == total:
        return heading + lines
    lines = lines_that_fit(lines, budget - byte_size([*heading, hits.caveat]) - _FOOTER_BYTES)
    return [*heading, *lines, f"These are the likeliest {len(lines)} of {total:,}. {hits.caveat}".strip()]


def _note_review_asked(checkout: OpenCheckout, record: DecisionRecord, hits: Hits[DecisionRecord]) -> list[str]:
    """Mark a review as asked for, and link a restatement that only the model could see. Runs on the store's thread.

    Returns the ids of the decisions that this one restates.
    """
    conflict_log = checkout.conflict_log
    conflict_log.mark_asked([record.key])
    if hits.nearest:
        nearest, cosine = hits.nearest[0]
        if cosine >= _RESTATEMENT_COSINE and _could_restate(checkout, record, nearest):
            conflict_log.add([finding(record, nearest, DUPLICATE, "They seem to say the same thing.", SEARCH)], DAEMON)
    duplicates = conflict_log.duplicates(checkout.view, record.id)
    return [link.a if link.b == record.id else link.b for link in duplicates]


def _could_restate(checkout: OpenCheckout, record: DecisionRecord, other: DecisionRecord) -> bool:
    if not overlap(record.decision.paths, other.decision.paths):
        return False
    return checkout.finder.rules.pair(record, other, checkout.view.live).could_be_restatement()
