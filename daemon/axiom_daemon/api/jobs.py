"""The job board, for agents and for people."""

from msgspec.structs import asdict

from axiom_client.protocol.coordination import ChangeJob, JobInfo, ListJobs, Settled
from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.protocol.tools import Jobs, ToolReply, as_tuple
from axiom_client.text import counted, one_line
from axiom_daemon.actor import DAEMON
from axiom_daemon.api.core import OpenCheckout
from axiom_daemon.api.drift import built_on
from axiom_daemon.api.routing import Call, route
from axiom_daemon.coordination.holders import Holder
from axiom_daemon.decisions.lines import fitting

_LIST_BYTES = 6000
_MOST_PLACES = 50


@route
async def listing(call: Call, request: ListJobs) -> list[JobInfo]:
    board = call.core.board(call.location)
    jobs = await call.core.store.run(board.listing, finished=request.all)
    return [await call.core.store.run(board.find, request.id)] if request.id else jobs


@route
async def change(call: Call, request: ChangeJob) -> JobInfo | None:
    board = call.core.board(call.location)
    before = await call.core.store.run(board.find, request.id) if call.actor.is_person and request.id else None
    job = await call.core.store.run(board.change, request, call.actor)
    if job and before and before.state == "claimed" and (holder := call.core.table.get(before.session)):
        news = (
            "changed it. List it with its id."
            if job.state == "claimed"
            else f"made it {job.state}. Stop working on it."
        )
        holder.audience("").send(
            f"Axiom: you had claimed job {job.id} “{one_line(job.title, 100)}”. The user has {news}"
        )
    if request.action == "complete":
        call.core.note_news(call.location)
    return job


def _line(job: JobInfo) -> str:
    state = {
        "claimed": f"claimed by {Holder(job.holder, job.session)}",
        "blocked": f"waits for {', '.join(job.waits_for[:5])}",
    }
    return f"- {job.id} ({job.priority}, {state.get(job.state, job.state)}): {one_line(job.title, 200)}"


def _in_full(job: JobInfo) -> list[str]:
    return list(
        filter(
            None, [job.description[:_LIST_BYTES], f"Outcome so far: {one_line(job.outcome, 1000)}" * bool(job.outcome)]
        )
    )


@route
async def jobs(call: Call, request: Jobs) -> ToolReply:
    if request.action == "list":
        found = await listing(call, ListJobs(id=request.id))
        lines = fitting(map(_line, found), _LIST_BYTES)
        lines += (
            _in_full(found[0])
            if request.id
            else [f"- and {len(found) - len(lines):,} more"] * (len(lines) < len(found))
        )
        return ToolReply("\n".join(lines) or "The board is empty.")
    needs = None if request.depends_on is None else as_tuple(request.depends_on)
    job = await change(
        call,
        ChangeJob(
            request.action, request.id, request.title, request.description, request.priority, needs, request.outcome
        ),
    )
    if job is None:
        return ToolReply("No job is ready.")
    if request.action == "claim":
        return ToolReply(
            "\n".join([f"Claimed {job.id}: {job.title}", *_in_full(job), "Complete it with an outcome, or release it."])
        )
    verb = {
        "post": "Amended" if request.id else "Posted",
        "complete": "Completed",
        "release": "Released",
        "cancel": "Cancelled",
    }
    return ToolReply(f"{verb[request.action]} {_line(job)[2:]}")


async def follow_up(call: Call, place: OpenCheckout, conflict: ConflictInfo) -> Settled:
    """After a ruling: post a job for the code that is still built on the loser, and cancel one that no longer applies."""
    left = await built_on(call.core, place, place.view.find(conflict.loser)) if conflict.loser else []
    board, origin = call.core.board(place.location), f"conflict {conflict.id}, lost by "

    def post() -> str | None:
        for side in {conflict.a, conflict.b} - {conflict.loser}:
            for job in board.from_origin(origin + side):
                board.change(ChangeJob("cancel", job.id, outcome="The ruling was changed."), DAEMON)
        if not (conflict.winner and conflict.loser and left):
            return None
        if posted := board.from_origin(origin + conflict.loser):
            return posted[0].id
        kept, lost = (one_line(place.view.find(each).decision.title, 150) for each in (conflict.winner, conflict.loser))
        places = (one_line(f"- {each.path}:{each.line}: {each.what}", 300) for each in left[:_MOST_PLACES])
        heading = (
            f"{conflict.loser} “{lost}” lost to {conflict.winner} “{kept}”. {counted(len(left), 'place')} built on it:"
        )
        request = ChangeJob(
            "post", title=f"Move the code from “{lost}” to “{kept}”", description="\n".join([heading, *places])
        )
        made = board.change(request, call.actor, origin + conflict.loser)
        return made.id if made else None

    return Settled(**asdict(conflict), built_on_loser=left, job=await call.core.store.run(post))
