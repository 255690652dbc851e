"""The dashboard's requests about jobs, locks, notes and agents."""

import secrets

from axiom_client.dashboard.assets import ACTION_HEADER
from axiom_client.protocol.coordination import (
    ChangeJob,
    JobInfo,
    LeaseInfo,
    ListJobs,
    ListLeases,
    PostNote,
    ReleasePaths,
)
from axiom_client.protocol.upkeep import Activity, GetActivity
from axiom_client.text import one_line
from axiom_daemon.actor import PERSON
from axiom_daemon.coordination import notepad
from axiom_daemon.store.postgres.database import Connection
from axiom_daemon.team.messages import LockId
from axiom_daemon.team_server import activity, jobs, locks
from axiom_daemon.team_server.batches import Database
from axiom_daemon.team_server.grants import Need
from axiom_daemon.team_server.routing import Call, for_dashboard
from axiom_daemon.team_server.writer import Work, Writer


def _key_of(call: Call) -> str:
    """Return the key under which a request is carried out only once."""
    action = one_line(call.http.headers.get(ACTION_HEADER, ""), 100) or secrets.token_hex(16)
    return f"{call.machine_id} {action}"


@for_dashboard(Need.VIEWER)
async def list_jobs(call: Call, request: ListJobs, database: Database) -> list[JobInfo]:
    def gather(db: Connection) -> list[JobInfo]:
        board = activity.board(db, call.project)
        return [board.find(request.id)] if request.id else board.listing(finished=request.all)

    return await database.run(gather)


@for_dashboard(Need.PERSON)
async def change_job(call: Call, request: ChangeJob, writer: Writer) -> JobInfo | None:
    machine = call.machine
    key = _key_of(call)
    return await writer.change(machine, lambda work: jobs.change(work, key, request, machine.acting(PERSON)), [key])


@for_dashboard(Need.VIEWER)
async def list_leases(call: Call, request: ListLeases, database: Database) -> list[LeaseInfo]:
    return [lock.info() for lock in await database.run(locks.standing, call.project)]


@for_dashboard(Need.PERSON)
async def release_paths(call: Call, request: ReleasePaths, writer: Writer) -> list[LeaseInfo]:
    machine = call.machine

    def release(work: Work) -> list[LeaseInfo]:
        on_paths = [lock for lock in locks.standing(work.db, work.project) if lock.target.pattern in request.paths]
        named = [lock for lock in on_paths if lock.holder.session == request.session]
        locks.release(work, [LockId.of(lock) for lock in named], machine.acting(PERSON))
        return [lock.info() for lock in named]

    return await writer.change(machine, release)


@for_dashboard(Need.PERSON)
async def post_note(call: Call, request: PostNote, writer: Writer) -> None:
    machine = call.machine
    key = _key_of(call)
    text = notepad.checked_note(request.text)

    def post(work: Work) -> None:
        if work.subject_if_done(key) is None:
            work.record(notepad.NOTE, machine.acting(PERSON), key=key, text=text)

    await writer.change(machine, post, [key])


@for_dashboard(Need.VIEWER)
async def get_activity(call: Call, request: GetActivity, database: Database) -> Activity:
    def gather(db: Connection) -> Activity:
        agents = [session.info() for session in activity.live_sessions(db, call.project)]
        return Activity(agents, activity.unmerged_decisions(db, call.project))

    return await database.run(gather)
