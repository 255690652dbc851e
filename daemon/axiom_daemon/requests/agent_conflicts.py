"""The MCP tool with which an agent gets out of a conflict: by itself where it may, and otherwise by asking a person."""

from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import Resolve
from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.protocol.tools import Question, ResolveContradiction, ToolReply
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts import authority, settling
from axiom_daemon.decisions import recording
from axiom_daemon.decisions.lines import full_line
from axiom_daemon.decisions.ownership import Ownership
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.enforcement.succession import what_is_dropped
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.secrets import redact
from axiom_daemon.services import personal
from axiom_daemon.services.rulings import follow_up

_DEFER = ("", "defer")
_KEEP_BOTH = ("both", "dismiss")
_FOR_A_PERSON = ("ask", *_KEEP_BOTH)


@route(Role.ANYONE)
async def resolve_contradiction(
    caller: Caller, request: ResolveContradiction, projects: OpenProjects, sessions: LiveSessions, enforcer: Enforcer
) -> ToolReply:
    store = projects.store
    checkout = await projects.enter_to_write(caller.cwd)
    ownership = await projects.ownership(checkout, caller.actor)
    if record := checkout.view.get(request.id.strip().lower()):
        return await store.run(_withdraw, checkout, ownership, record, request, caller.actor)

    # Only a whole id, since a shorter one may start a conflict's.
    if request.id.strip().lower() in (await projects.open(projects.personal_location)).view.decisions:
        await personal.refuse_ids(projects, checkout, [request.id], personal.NOT_WITHDRAWN)
    reply = await store.run(_resolve, checkout, ownership, request, caller.actor)
    conflict = await store.run(checkout.conflict_log.find, checkout.view, request.id)
    if conflict.winner:
        settled = await follow_up(sessions, enforcer, checkout, conflict, caller.actor)
        if settled.leftovers:
            return ToolReply(f"{reply.text}\n{settled.leftovers}")
    return reply


# The rest runs on the store's thread.


def _withdraw(
    checkout: OpenCheckout, ownership: Ownership, record: DecisionRecord, request: ResolveContradiction, agent: Actor
) -> ToolReply:
    """End the agent's own draft, which it has named in place of a conflict."""
    is_own = ownership.is_own_draft(record.id)
    if request.keep or not is_own:
        conflicts = checkout.conflict_log.open_conflicts(checkout.view, record.id)
        listed = ", ".join(conflict.id for conflict in conflicts) or "none is open"
        how = "to withdraw it, leave out `keep`" if is_own else "you can withdraw only your own uncommitted ones"
        raise AxiomError(f"{record.id} is a decision, and {how}. Give a conflict's id ({listed}).")
    if restored := recording.withdraw(checkout.project, checkout.root, record, agent):
        return ToolReply(f"Withdrew {record.id}. In force again: {', '.join(restored)}.")
    return ToolReply(f"Withdrew {record.id}.")


def _resolve(checkout: OpenCheckout, ownership: Ownership, request: ResolveContradiction, agent: Actor) -> ToolReply:
    checkout.refuse_ruling_on_a_teammate(request.id)
    conflict = checkout.conflict_log.find(checkout.view, request.id)
    if conflict.state not in ("open", "deferred", "cleared"):
        kept = f"; {conflict.winner} was kept" if conflict.winner else ""
        return ToolReply(f"Conflict {conflict.id} is already {conflict.state}{kept}.")

    keep = request.keep.strip().lower()
    if keep in _DEFER and authority.may_defer(ownership, conflict):
        settling.settle(checkout.conflict_log, checkout.root, conflict, "defer", "", request.note, agent)
        return ToolReply(f"Deferred {conflict.id}; you can commit. Tell the user that it awaits `axiomctl review`.")
    if keep in _KEEP_BOTH and request.note.strip() and authority.may_clear(ownership, conflict):
        settling.clear(checkout.conflict_log, checkout.root, conflict, request.note, agent)
        return ToolReply(f"Cleared {conflict.id}; you can commit. The user sees your reason in `axiomctl review`.")
    if keep not in _DEFER and keep not in _FOR_A_PERSON:
        winner = settling.side_of(conflict, keep)
        loser = conflict.a if winner == conflict.b else conflict.b
        if authority.may_withdraw(ownership, loser, in_favour_of=winner):
            settling.settle(checkout.conflict_log, checkout.root, conflict, "keep", winner, request.note, agent)
            return ToolReply(f"Withdrew your {loser}; {winner} stands.")

    sentences = [f"No person answered, so {conflict.id} is unchanged. Ask the user to run `axiomctl review`."]
    sentences += [f"Or {way}." for way in authority.ways_out(ownership, conflict)]
    return ToolReply(" ".join(sentences), is_error=True, question=_question(checkout, conflict, request.note))


def _question(checkout: OpenCheckout, conflict: ConflictInfo, note: str) -> Question:
    """Return the question that the bridge puts to the person, with the request that each answer stands for."""
    a = checkout.view.find(conflict.a)
    b = checkout.view.find(conflict.b)
    lines = [
        "Two of this project's decisions conflict.",
        f"A: {full_line(a.decision, 400).removeprefix('- ')}",
        f"B: {full_line(b.decision, 400).removeprefix('- ')}",
        one_line(conflict.reason, 400),
    ]
    for label, kept, lost in (("A", a, b), ("B", b, a)):
        if dropped := what_is_dropped(checkout.project.snapshot.stances, checkout.view, lost, kept):
            lines.append(f"If you keep {label}, {dropped}")
    if note.strip():
        lines.append(f"The agent says: {one_line(redact(note), 300)}")
    answers = {
        "Keep A": Resolve(conflict.id, "keep", a.id),
        "Keep B": Resolve(conflict.id, "keep", b.id),
        "Keep both": Resolve(conflict.id, "dismiss"),
        "A is an exception to B, within its paths": Resolve(conflict.id, "exception", a.id),
        "B is an exception to A, within its paths": Resolve(conflict.id, "exception", b.id),
        "Amend A so that both hold": Resolve(conflict.id, "amend", a.id),
        "Amend B so that both hold": Resolve(conflict.id, "amend", b.id),
        "Decide later": Resolve(conflict.id, "defer"),
    }
    return Question("\n".join(lines), answers, checkout.root, f"{a.key} {b.key}")
