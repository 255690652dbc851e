"""Freeing what a machine holds when it leaves, or has been silent for too long."""

import time
from functools import partial

import anyio

from axiom_client.errors import Unreachable
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.coordination.holders import Holder
from axiom_daemon.store.postgres import machines
from axiom_daemon.team_server import locks
from axiom_daemon.team_server.batches import Database
from axiom_daemon.team_server.grants import Machine
from axiom_daemon.team_server.writer import Work, Writer

# A person's claim outlasts a weekend with the laptop shut.
_PERSONS_EXTRA_SECONDS = 3 * 24 * 3600
_LONGEST_PAUSE_SECONDS = 15
# After an outage every machine looks silent. This is ample for each to be heard from again.
_LONGEST_GRACE_SECONDS = 120


class Expiry:
    """Used on the event loop. Every server runs it, and the project's row makes sure that only one acts."""

    def __init__(self, database: Database, writer: Writer, seconds: int) -> None:
        self._database = database
        self._writer = writer
        self._seconds = seconds
        self._heard: dict[int, set[tuple[str, str]]] = {}
        """By their seconds to live, the projects and ids of the machines that have been heard from."""
        self._up_since = time.monotonic()

    def note_alive(self, machine: Machine) -> None:
        self._heard.setdefault(machine.expire_seconds, set()).add((machine.project, machine.id))

    async def tick(self) -> None:
        """Wait, store which machines have been heard from, and free what the others hold. Raises Unreachable."""
        await anyio.sleep(min(self._seconds / 8, _LONGEST_PAUSE_SECONDS))
        heard, self._heard = self._heard, {}
        try:
            for seconds, alive in heard.items():
                await self._database.run(machines.extend, alive, seconds)
            expired = await self._database.run(machines.expired)
        except Unreachable:
            self._up_since = time.monotonic()
            raise
        if time.monotonic() - self._up_since >= min(self._seconds, _LONGEST_GRACE_SECONDS):
            for project, machine in expired:
                await self._writer.maintain(project, partial(_expire, machine=machine))


def _expire(work: Work, machine: str) -> None:
    overdue = machines.seconds_overdue(work.db, work.project, machine)
    if overdue > 0:
        free(work, machine, DAEMON, "fell silent", keeps_a_persons_jobs=overdue < _PERSONS_EXTRA_SECONDS)


def free(work: Work, machine: str, actor: Actor, why: str, *, keeps_a_persons_jobs: bool = False) -> None:
    """Reopen a machine's jobs and empty its parts. `why` ends the sentence "…, whose machine"."""
    board = work.board()
    claimed = [job for job in board.claimed() if job.machine == machine]
    freed = [job for job in claimed if job.session or not keeps_a_persons_jobs]
    for job in freed:
        board.force(job.id, "open", actor, f"Left unfinished by {Holder.of_job(job)}, whose machine {why}.")
    paths = [lock.target.pattern for lock in locks.standing(work.db, work.project) if lock.holder.machine == machine]
    if paths:
        work.record("paths.released", actor, paths=paths, text=f"Their machine {why}.")
    for part in machines.parts_of(work.db, work.project, machine):
        if part.content != b"[]":  # The row stays, so that a replica that is far behind still hears of it.
            work.put_part(machine, part.member, part.name, [])
    if len(freed) == len(claimed):
        machines.forget(work.db, work.project, machine)
