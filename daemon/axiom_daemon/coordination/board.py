"""The job board, on either database. A project's changes take turns and each is one transaction, so a job has one holder."""

from collections.abc import Callable
from typing import Any, Protocol, get_args

import msgspec
from msgspec.structs import replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.coordination import ChangeJob, JobAction, JobInfo, JobState, Priority
from axiom_client.text import one_line
from axiom_daemon import clock
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.coordination.holders import Holder
from axiom_daemon.records import ids
from axiom_daemon.secrets import redact, without_secrets
from axiom_daemon.store import jobs
from axiom_daemon.store.sql import Sql

_PRIORITIES: tuple[Priority, ...] = get_args(Priority)
_MAX_CHARACTERS = {"title": 500, "description": 20_000, "outcome": 20_000}
_MOST_DEPENDENCIES = 200
_STATE_AFTER: dict[JobAction, jobs.State] = {
    "claim": "claimed",
    "complete": "done",
    "release": "open",
    "cancel": "cancelled",
}


class Log(Protocol):
    def __call__(self, kind: str, actor: Actor, subject: str = "", /, **payload: Any) -> None:
        """Add an event to the audit trail, inside the transaction."""


class Board:
    """One project's jobs."""

    def __init__(self, db: Sql, project: str, holder_of: Callable[[Actor], Holder], log: Log) -> None:
        self._db = db
        self._project = project
        self._holder_of = holder_of
        self._log = log

    def get(self, job_id: str) -> JobInfo | None:
        row = jobs.get(self._db, self._project, job_id)
        return info_of(row) if row else None

    def find(self, prefix: str) -> JobInfo:
        """Return the job whose id is, or starts with, `prefix`. Raises AxiomError unless there is exactly one."""
        if job := self.get(prefix):
            return job
        known_ids = jobs.all_ids(self._db, self._project)
        return self.find(ids.complete(prefix, known_ids, "job", "List the jobs to see their ids."))

    def listing(self, *, finished: bool = False) -> list[JobInfo]:
        """List the jobs by priority and age. `finished` adds the done and cancelled."""
        return [info_of(row) for row in jobs.listing(self._db, self._project, with_finished=finished)]

    def claimed(self) -> list[JobInfo]:
        return [info_of(row) for row in jobs.claimed(self._db, self._project)]

    def claimed_by(self, actor: Actor) -> list[JobInfo]:
        return [job for job in self.claimed() if Holder.of_job(job).is_session_of(actor)]

    def count_ready(self) -> int:
        return jobs.count_ready(self._db, self._project)

    def from_origin(self, origin: str) -> list[JobInfo]:
        """List the unfinished jobs that came from `origin`."""
        return [info_of(row) for row in jobs.unfinished_from(self._db, self._project, origin)]

    def change(self, request: ChangeJob, actor: Actor, origin: str = "", created: str = "") -> JobInfo | None:
        """Carry out the request and return the job, or None for a claim of the next job when no job is ready.

        `origin` and `created` are for a new job. Raises AxiomError if the change is not allowed.
        """
        request = _checked(request)
        with self._db.transaction():
            if request.id:
                job = self.find(request.id)
            elif request.action == "post":
                return self._post(self._free_id(), request, actor, origin, created)
            elif request.action == "claim":
                return self._claim_next(actor)
            else:
                job = self._only_job_of(actor)
            _check_holder(job, request.action, actor)
            return self._act_on(job, request, actor)

    def post_copy(self, job: JobInfo, actor: Actor) -> JobInfo:
        """Post a job of another board, open and under the same id. Raises AxiomError if it is not a valid job."""
        request = _checked(as_amendment(job))
        with self._db.transaction():
            return self._post(ids.check_id("id", job.id), request, actor, job.origin, job.created)

    def force(self, job_id: str, state: jobs.State, actor: Actor, outcome: str = "") -> JobInfo:
        """Put a job in a state, whoever holds it and whatever it waits for. The caller has checked that this is right."""
        with self._db.transaction():
            return self._move(self.find(job_id), state, actor, redact(outcome)[-_MAX_CHARACTERS["outcome"] :])

    def _only_job_of(self, actor: Actor) -> JobInfo:
        claimed = self.claimed_by(actor)
        if len(claimed) != 1:
            listed = ", ".join(job.id for job in claimed[:20])
            raise UsageError(f"Give the job's id. You hold {listed or 'none'}.")
        return claimed[0]

    def _free_id(self) -> str:
        job_id = ids.random_id()
        while self.get(job_id):
            job_id = ids.random_id()
        return job_id

    def _post(self, job_id: str, request: ChangeJob, actor: Actor, origin: str, created: str) -> JobInfo:
        if not one_line(request.title):
            raise UsageError("A job needs a title.")
        priority = _PRIORITIES.index("medium")
        jobs.insert_blank(
            self._db, self._project, job_id, priority=priority, origin=origin, created=created or clock.now()
        )
        return self._amend(job_id, request, actor, "job.posted")

    def _claim_next(self, actor: Actor) -> JobInfo | None:
        row = jobs.next_ready(self._db, self._project)
        if row is None:
            return None
        return self._move(info_of(row), "claimed", actor)

    def _act_on(self, job: JobInfo, request: ChangeJob, actor: Actor) -> JobInfo:
        action = request.action
        if action == "post":
            _check_description_was_read(job, request, actor)
            return self._amend(job.id, request, actor, "job.amended")
        if _is_repeat(job, action, actor):
            has_more_to_say = request.outcome not in job.outcome
            return self._move(job, stored_state(job), actor, request.outcome) if has_more_to_say else job
        _check_state(job, action, actor)
        if action == "release" and job.state in ("ready", "blocked"):
            return job
        return self._move(job, _STATE_AFTER[action], actor, request.outcome)

    def _amend(self, job_id: str, request: ChangeJob, actor: Actor, event_kind: str) -> JobInfo:
        title = one_line(request.title) or None
        priority = _PRIORITIES.index(request.priority) if request.priority else None
        jobs.amend(self._db, self._project, job_id, title=title, description=request.description, priority=priority)
        if request.depends_on is not None:
            self._set_dependencies(job_id, request.depends_on)
        job = self.find(job_id)
        self._log(event_kind, actor, job_id, title=job.title)
        return job

    def _set_dependencies(self, job_id: str, prefixes: tuple[str, ...]) -> None:
        if len(prefixes) > _MOST_DEPENDENCIES:
            raise UsageError(f"A job can depend on up to {_MOST_DEPENDENCIES} others.")
        jobs.clear_dependencies(self._db, self._project, job_id)
        for prefix in prefixes:
            needed_id = self.find(prefix).id
            jobs.add_dependency(self._db, self._project, job_id, needed_id)
            if jobs.depends_on_itself(self._db, self._project, job_id):
                raise AxiomError(f"Nothing was changed: {job_id} depending on {needed_id} would make a cycle.")

    def _move(self, job: JobInfo, state: jobs.State, actor: Actor, outcome: str = "") -> JobInfo:
        if state == "open":
            holder = None
            event_kind = "job.released"
        else:
            holder = msgspec.json.encode(self._holder_of(actor))
            event_kind = f"job.{state}"
        whole_outcome = outcome if state == "done" else _append_outcome(job.outcome, outcome)
        row = row_of(job, Holder())._replace(state=state, holder=holder, outcome=whole_outcome, updated=clock.now())
        jobs.save_state(self._db, self._project, row)
        self._log(event_kind, actor, job.id, title=job.title, text=one_line(outcome, 1000))
        return info_of(row)


def as_amendment(job: JobInfo) -> ChangeJob:
    """Return the change that gives a job these words, priority and dependencies."""
    return ChangeJob("post", job.id, job.title, job.description, job.priority, tuple(job.depends_on))


def stored_state(job: JobInfo) -> jobs.State:
    if job.state == "ready" or job.state == "blocked":
        return "open"
    return job.state


def _checked(request: ChangeJob) -> ChangeJob:
    """Return a request without its secrets. Raises UsageError if a text is too long."""
    _check_lengths(request)
    # What is stored must pass again unchanged, when it goes to a team's board.
    stored = without_secrets(replace(request, title=one_line(request.title)))
    _check_lengths(stored)
    return stored


def _check_lengths(request: ChangeJob) -> None:
    for field, limit in _MAX_CHARACTERS.items():
        text = getattr(request, field) or ""
        if len(text) > limit:
            raise UsageError(f"The {field} is over {limit:,} characters. Shorten it.")


def _check_holder(job: JobInfo, action: JobAction, actor: Actor) -> None:
    """Keep an agent from a job that another has claimed. A person may do anything to such a job but claim it."""
    holder = Holder.of_job(job)
    is_claimed_by_another = job.state == "claimed" and not holder.is_session_of(actor)
    may_overrule = actor.is_person or actor == DAEMON
    if is_claimed_by_another and (action == "claim" or not may_overrule):
        raise AxiomError(f"Job {job.id} is claimed by {holder}.")


def _check_description_was_read(job: JobInfo, request: ChangeJob, actor: Actor) -> None:
    if request.description is None or request.description_read is None:
        return
    if job.description in (request.description_read, request.description):
        return
    if actor.is_person:
        raise AxiomError("The description has changed since you opened it. Nothing was saved; open it again.")
    raise AxiomError(
        f"Nothing was changed: you have not read the description of {job.id} as it now is. "
        "List it with its id, and send that text with your change."
    )


def _check_state(job: JobInfo, action: JobAction, actor: Actor) -> None:
    is_put_back_by_person = actor.is_person and action == "release"
    if job.state in ("done", "cancelled") and not is_put_back_by_person:
        raise AxiomError(
            f"Job {job.id} is {job.state}. A person can put it back with `axiomctl jobs release {job.id}`."
        )
    if job.state == "blocked" and action in ("claim", "complete"):
        unmet = ", ".join(job.waits_for)
        raise AxiomError(f"Job {job.id} waits for {unmet}. That must be done first, or taken out of `depends_on`.")


def _is_repeat(job: JobInfo, action: JobAction, actor: Actor) -> bool:
    """Say whether the action has been done already. Doing it again is no error, and may add to the outcome."""
    if job.state != _STATE_AFTER[action]:
        return False
    return action != "complete" or Holder.of_job(job).is_session_of(actor)


def _append_outcome(earlier: str, latest: str) -> str:
    """Join the two, dropping the oldest text if they are too long together."""
    limit = _MAX_CHARACTERS["outcome"]
    return f"{earlier}\n{latest}".strip()[-limit:]


def _shown_state(row: jobs.JobRow) -> JobState:
    if row.state != "open":
        return row.state
    return "blocked" if row.waits_for else "ready"


def info_of(row: jobs.JobRow) -> JobInfo:
    holder = msgspec.json.decode(row.holder, type=Holder) if row.holder else Holder(host="")
    return JobInfo(
        id=row.id,
        title=row.title,
        description=row.description,
        priority=_PRIORITIES[row.priority],
        state=_shown_state(row),
        depends_on=row.depends_on,
        waits_for=row.waits_for,
        holder=holder.host,
        session=holder.session,
        outcome=row.outcome,
        origin=row.origin,
        created=row.created,
        updated=row.updated,
        member=holder.member,
        machine=holder.machine,
    )


def row_of(job: JobInfo, holder: Holder) -> jobs.JobRow:
    """Return the row that `info_of` would describe as this job, with this holder unless it is open."""
    state = stored_state(job)
    return jobs.JobRow(
        id=job.id,
        title=job.title,
        description=job.description,
        priority=_PRIORITIES.index(job.priority),
        state=state,
        holder=None if state == "open" else msgspec.json.encode(holder),
        outcome=job.outcome,
        origin=job.origin,
        created=job.created,
        updated=job.updated,
        depends_on=job.depends_on,
        waits_for=job.waits_for,
    )
