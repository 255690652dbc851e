"""The job board. Only the store's thread uses it, and each change is one transaction, so a job has one holder."""

from typing import Any, get_args

import msgspec

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.coordination import ChangeJob, JobInfo, Priority
from axiom_client.text import one_line
from axiom_daemon import clock
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.coordination.holders import Holder, Holders
from axiom_daemon.records import ids
from axiom_daemon.secrets import without_secrets
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database

_PRIORITIES: tuple[Priority, ...] = get_args(Priority)
_LIMITS = {"title": 500, "description": 20_000, "outcome": 20_000}
_MOST_DEPENDENCIES = 200
_NEEDS = "FROM job_needs JOIN jobs AS needed ON needed.number = needs WHERE job = jobs.number"
_IS_READY = f"state = 'open' AND NOT EXISTS (SELECT 1 {_NEEDS} AND needed.state != 'done')"
_COLUMNS = (
    "id, title, description, priority, state, holder, outcome, origin, created, updated,"
    f" (SELECT group_concat(needed.id) {_NEEDS}), (SELECT group_concat(needed.id) {_NEEDS} AND needed.state != 'done')"
)
_NEXT_FIRST = "ORDER BY priority DESC, number"


class Board:
    def __init__(self, db: Database, project: str, holders: Holders) -> None:
        self._db, self._project, self._holders = db, project, holders

    def _select(self, condition: str, *values: object) -> list[JobInfo]:
        rows = self._db.run(f"SELECT {_COLUMNS} FROM jobs WHERE project = ? AND {condition}", self._project, *values)
        return list(map(_info, rows))

    def find(self, prefix: str) -> JobInfo:
        if exact := self._select("id = ?", prefix):
            return exact[0]
        known = [each for (each,) in self._db.run("SELECT id FROM jobs WHERE project = ?", self._project)]
        return self._select("id = ?", ids.complete(prefix, known, "job", "List the jobs to see their ids."))[0]

    def listing(self, *, finished: bool = False) -> list[JobInfo]:
        self._take_back_from_the_dead()
        return self._select(f"(? OR state IN ('open', 'claimed')) {_NEXT_FIRST}", finished)

    def claimed(self) -> list[JobInfo]:
        self._take_back_from_the_dead()
        return self._select(f"state = 'claimed' {_NEXT_FIRST}")

    def count_ready(self) -> int:
        return int(self._db.run(f"SELECT count(*) FROM jobs WHERE project = ? AND {_IS_READY}", self._project)[0][0])

    def from_origin(self, origin: str) -> list[JobInfo]:
        return self._select("origin = ? AND state IN ('open', 'claimed')", origin)

    def change(self, request: ChangeJob, actor: Actor, origin: str = "", created: str = "") -> JobInfo | None:
        """An agent cannot touch a job that another holds. A person can."""
        for name, limit in _LIMITS.items():
            if len(getattr(request, name) or "") > limit:
                raise UsageError(f"The {name} is over {limit:,} characters. Shorten it.")
        request = without_secrets(request)
        self._take_back_from_the_dead()
        with self._db.transaction():
            if request.action == "post" and not request.id:
                return self._amend(self._insert(request, origin, created), request, actor, "posted")
            if request.action == "claim" and not request.id:
                ready = self._select(f"{_IS_READY} {_NEXT_FIRST} LIMIT 1")
                return self._move(ready[0], "claimed", actor) if ready else None
            job = self.find(request.id) if request.id else self._only_job_of(actor)
            if job.state == "claimed" and job.session != actor.session and (actor.session or request.action == "claim"):
                raise AxiomError(f"Job {job.id} is claimed by {Holder(job.holder, job.session)}.")
            return self._act_on(job, request, actor)

    def _act_on(self, job: JobInfo, request: ChangeJob, actor: Actor) -> JobInfo:
        action, is_finished = request.action, job.state in ("done", "cancelled")
        if action == "post":
            return self._amend(job.id, request, actor, "amended")
        if (action, job.state) in (("claim", "claimed"), ("cancel", "cancelled")) or (
            (action, job.state, job.session) == ("complete", "done", actor.session)
        ):
            return self._move(job, job.state, actor, request.outcome) if request.outcome not in job.outcome else job
        if is_finished and not (actor.is_person and action == "release"):
            raise AxiomError(
                f"Job {job.id} is {job.state}. A person can put it back with `axiomctl jobs release {job.id}`."
            )
        if action in ("claim", "complete") and job.state == "blocked":
            raise AxiomError(
                f"Job {job.id} waits for {', '.join(job.waits_for)}. That must be done first, or taken out of `depends_on`."
            )
        if action == "release" and job.state in ("ready", "blocked"):
            return job
        state = {"claim": "claimed", "complete": "done", "release": "open", "cancel": "cancelled"}[action]
        return self._move(job, state, actor, request.outcome)

    def _only_job_of(self, actor: Actor) -> JobInfo:
        held = [each for each in self._select("state = 'claimed'") if each.session == actor.session]
        if len(held) != 1:
            raise UsageError(f"Give the job's id. You hold {', '.join(each.id for each in held[:20]) or 'none'}.")
        return held[0]

    def _insert(self, request: ChangeJob, origin: str, created: str) -> str:
        if not one_line(request.title):
            raise UsageError("A job needs a title.")
        while self._select("id = ?", job_id := ids.random_id()):
            pass
        self._db.run(
            "INSERT INTO jobs VALUES (NULL, ?, ?, '', '', ?, 'open', NULL, '', ?, ?, '')",
            *(self._project, job_id, _PRIORITIES.index("medium"), origin, created or clock.now()),
        )
        return job_id

    def _amend(self, job_id: str, request: ChangeJob, actor: Actor, verb: str) -> JobInfo:
        ((number,),) = self._db.run(
            "UPDATE jobs SET title = coalesce(?, title), description = coalesce(?, description),"
            " priority = coalesce(?, priority), updated = ? WHERE project = ? AND id = ? RETURNING number",
            *(
                one_line(request.title) or None,
                request.description,
                request.priority and _PRIORITIES.index(request.priority),
            ),
            *(clock.now(), self._project, job_id),
        )
        if request.depends_on is not None:
            self._set_needs(number, job_id, request.depends_on)
        job = self.find(job_id)
        audit.record(self._db, self._project, f"job.{verb}", actor, job_id, title=job.title)
        return job

    def _set_needs(self, number: int, job_id: str, wanted: tuple[str, ...]) -> None:
        if len(wanted) > _MOST_DEPENDENCIES:
            raise UsageError(f"A job can depend on up to {_MOST_DEPENDENCIES} others.")
        self._db.run("DELETE FROM job_needs WHERE job = ?", number)
        for needed in (self.find(each).id for each in wanted):
            self._db.run(
                "INSERT OR IGNORE INTO job_needs SELECT ?, number FROM jobs WHERE project = ? AND id = ?",
                *(number, self._project, needed),
            )
            if self._db.run(
                "WITH RECURSIVE reached (number) AS (SELECT needs FROM job_needs WHERE job = ?1"
                " UNION SELECT needs FROM job_needs JOIN reached ON job = number) SELECT 1 FROM reached WHERE number = ?1",
                number,
            ):
                raise AxiomError(f"Nothing was changed: {job_id} depending on {needed} would make a cycle.")

    def _move(self, job: JobInfo, state: str, actor: Actor, outcome: str = "") -> JobInfo:
        holder = None if state == "open" else msgspec.json.encode(self._holders.of(actor))
        self._db.run(
            "UPDATE jobs SET state = ?, holder = ?, outcome = ?, updated = ? WHERE project = ? AND id = ?",
            *(
                state,
                holder,
                (outcome if state == "done" else f"{job.outcome}\n{outcome}".strip()[-_LIMITS["outcome"] :]),
                clock.now(),
                self._project,
                job.id,
            ),
        )
        kind = "job.released" if state == "open" else f"job.{state}"
        audit.record(self._db, self._project, kind, actor, job.id, title=job.title, text=one_line(outcome, 1000))
        return self.find(job.id)

    def finish(self, job_id: str, state: str, actor: Actor) -> None:
        """For a job that was done or cancelled elsewhere, whatever it waits for here."""
        with self._db.transaction():
            self._move(self.find(job_id), state, actor)

    def take_back_from(self, session: str) -> None:
        with self._db.transaction():
            for job in (each for each in self._select("state = 'claimed'") if each.session == session):
                self._move(job, "open", DAEMON, f"Left unfinished by {Holder(job.holder, job.session)}.")

    def _take_back_from_the_dead(self) -> None:
        for (row,) in self._db.run(
            "SELECT DISTINCT holder FROM jobs WHERE project = ? AND state = 'claimed'", self._project
        ):
            if not self._holders.is_alive(holder := msgspec.json.decode(row, type=Holder)):
                self.take_back_from(holder.session)


def _info(row: tuple[Any, ...]) -> JobInfo:
    job_id, title, description, priority, state, held_by, outcome, origin, created, updated, needs, unmet = row
    holder = msgspec.json.decode(held_by, type=Holder) if held_by else Holder("")
    return JobInfo(
        id=job_id,
        title=title,
        description=description,
        priority=_PRIORITIES[priority],
        state=state if state != "open" else "blocked" if unmet else "ready",
        depends_on=needs.split(",") if needs else [],
        waits_for=unmet.split(",") if unmet else [],
        holder=holder.host,
        session=holder.session,
        outcome=outcome,
        origin=origin,
        created=created,
        updated=updated,
    )
