"""The job board, for agents and for people."""

from msgspec.structs import replace

from axiom_client.protocol.coordination import ChangeJob, JobInfo, ListJobs
from axiom_client.protocol.tools import Jobs, ToolReply, as_tuple
from axiom_client.text import one_line
from axiom_daemon.coordination.holders import Holder
from axiom_daemon.decisions.lines import lines_that_fit
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.sessions import LiveSessions

_LIST_BYTES = 6000
_MOST_AWAITED_NAMED = 5
_PAST_TENSE = {"post": "Posted", "complete": "Completed", "release": "Released", "cancel": "Cancelled"}


@route(Role.ANYONE)
async def list_jobs(caller: Caller, request: ListJobs, sessions: LiveSessions) -> list[JobInfo]:
    board = sessions.board(caller.location)
    listed = await sessions.store.run(board.listing, finished=request.all)  # This also frees dead sessions' jobs.
    if request.id:
        return [await sessions.store.run(board.find, request.id)]
    return listed


@route(Role.ANYONE)
async def change_job(caller: Caller, request: ChangeJob, sessions: LiveSessions) -> JobInfo | None:
    board = sessions.board(caller.location)
    before = None
    if caller.actor.is_person and request.id:
        before = await sessions.store.run(board.find, request.id)
    job = await sessions.store.run(board.change, request, caller.actor)
    if job and before and before.state == "claimed":
        _tell_holder(sessions, before.session, job)
    if request.action == "complete":
        sessions.note_news(caller.location)
    return job


def _tell_holder(sessions: LiveSessions, session_id: str, job: JobInfo) -> None:
    """Tell a session that a person has changed the job that it had claimed."""
    holder = sessions.table.get(session_id)
    if holder is None:
        return
    news = "changed it. List it with its id." if job.state == "claimed" else f"made it {job.state}. Stop working on it."
    holder.inbox().send(f"Axiom: you had claimed job {job.id} “{one_line(job.title, 100)}”. The user has {news}")


@route(Role.ANYONE)
async def jobs(caller: Caller, request: Jobs, sessions: LiveSessions) -> ToolReply:
    descriptions_read = sessions.inbox_of(caller.actor).descriptions_read
    if request.action == "list":
        found = await list_jobs(caller, ListJobs(id=request.id), sessions)
        lines = lines_that_fit((f"- {_summary(job)}" for job in found), _LIST_BYTES)
        if request.id:
            lines += _details(found[0])
            descriptions_read[found[0].id] = found[0].description
        elif len(lines) < len(found):
            lines.append(f"- and {len(found) - len(lines):,} more")
        return ToolReply("\n".join(lines) or "The board is empty.")

    depends_on = None if request.depends_on is None else as_tuple(request.depends_on)
    change = ChangeJob(
        request.action, request.id, request.title, request.description, request.priority, depends_on, request.outcome
    )
    if request.action == "post" and request.id:
        (amended,) = await list_jobs(caller, ListJobs(id=request.id), sessions)
        change = replace(change, description_read=descriptions_read.get(amended.id, ""))
    job = await change_job(caller, change, sessions)
    if job is None:
        return ToolReply("No job is ready.")
    if request.action == "claim" or (request.action == "post" and request.description is not None):
        descriptions_read[job.id] = job.description
    if request.action == "claim":
        lines = [f"Claimed {job.id}: {job.title}", *_details(job), "Complete it with an outcome, or release it."]
        return ToolReply("\n".join(lines))
    if request.action == "post" and request.id:
        return ToolReply(f"Amended {_summary(job)}")
    return ToolReply(f"{_PAST_TENSE[request.action]} {_summary(job)}")


def _summary(job: JobInfo) -> str:
    state: str = job.state
    if job.state == "claimed":
        state = f"claimed by {Holder(job.holder, job.session)}"
    elif job.state == "blocked":
        state = f"waits for {', '.join(job.waits_for[:_MOST_AWAITED_NAMED])}"
    return f"{job.id} ({job.priority}, {state}): {one_line(job.title, 200)}"


def _details(job: JobInfo) -> list[str]:
    lines = []
    if job.description:
        lines.append(job.description[:_LIST_BYTES])
    if job.outcome:
        lines.append(f"Outcome so far: {one_line(job.outcome, 1000)}")
    return lines
