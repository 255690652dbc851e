"""The job board. Only the store's thread uses it, and each change is one transaction, so a job has one holder."""

from typing import get_args

import msgspec

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.coordination import ChangeJob, JobAction, JobInfo, JobState, Priority
from axiom_client.text import one_line
from axiom_daemon import clock
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.coordination.holders import Holder, Holders
from axiom_daemon.records import ids
from axiom_daemon.secrets import without_secrets
from axiom_daemon.store import audit, jobs
from axiom_daemon.store.database import Database

_PRIORITIES: tuple[Priority, ...] = get_args(Priority)
_MAX_CHARACTERS = {"title": 500, "description": 20_000, "outcome": 20_000}
_MOST_DEPENDENCIES = 200
_STATE_AFTER: dict[JobAction, jobs.State] = {
    "claim": "claimed",
    "complete": "done",
    "release": "open",
    "cancel": "cancelled",
}


class Board:
    """One project's jobs. Give it a snapshot of the holders, since the sessions belong to the event loop."""

    def __init__(self, db: Database, project: str, holders: Holders) -> None:
        self._db = db
        self._project = project
        self._holders = holders

    def find(self, prefix: str) -> JobInfo:
        """Return the job whose id is, or starts with, `prefix`. Raises AxiomError unless there is exactly one."""
        if row := jobs.get(self._db, self._project, prefix):
            return _info(row)
        known_ids = jobs.all_ids(self._db, self._project)
        return self.find(ids.complete(prefix, known_ids, "job", "List the jobs to see their ids."))

    def listing(self, *, finished: bool = False) -> list[JobInfo]:
        """Reopen abandoned jobs, then list the jobs by priority and age. `finished` adds the done and cancelled."""
        self._reopen_abandoned()
        return [_info(row) for row in jobs.listing(self._db, self._project, with_finished=finished)]

    def claimed(self) -> list[JobInfo]:
        """Reopen abandoned jobs, then list the jobs that are still claimed."""
        self._reopen_abandoned()
        return [_info(row) for row in jobs.claimed(self._db, self._project)]

    def count_ready(self) -> int:
        return jobs.count_ready(self._db, self._project)

    def from_origin(self, origin: str) -> list[JobInfo]:
        """List the unfinished jobs that came from `origin`."""
        return [_info(row) for row in jobs.unfinished_from(self._db, self._project, origin)]

    def change(self, request: ChangeJob, actor: Actor, origin: str = "", created: str = "") -> JobInfo | None:
        """Carry out the request and return the job, or None for a claim of the next job when no job is ready.

        `origin` and `created` are for a new job. Raises AxiomError if the change is not allowed.
        """
        _check_lengths(request)
        request = without_secrets(request)
        self._reopen_abandoned()
        with self._db.transaction():
            if request.id:
                job = self.find(request.id)
            elif request.action == "post":
                return self._post(request, actor, origin, created)
            elif request.action == "claim":
                return self._claim_next(actor)
            else:
                job = self._only_job_of(actor)
            _check_holder(job, request.action, actor)
            return self._act_on(job, request, actor)

    def finish(self, job_id: str, state: str, actor: Actor) -> None:
        """Mark a job as `done` or `cancelled` because it is so elsewhere, whatever it waits for here."""
        with self._db.transaction():
            self._move(self.find(job_id), state, actor)

    def take_back_from(self, session: str) -> None:
        """Reopen every job that the session has claimed."""
        with self._db.transaction():
            for job in self._claimed_by(session):
                self._move(job, "open", DAEMON, f"Left unfinished by {Holder(job.holder, job.session)}.")

    def _reopen_abandoned(self) -> None:
        for encoded, last_change in jobs.claim_holders(self._db, self._project):
            if self._holders.is_older_than(last_change):
                continue  # The session may have begun since the snapshot, which would take it for one that is gone.
            holder = msgspec.json.decode(encoded, type=Holder)
            if not self._holders.is_alive(holder):
                self.take_back_from(holder.session)

    def _claimed_by(self, session: str) -> list[JobInfo]:
        claimed = [_info(row) for row in jobs.claimed(self._db, self._project)]
        return [job for job in claimed if job.session == session]

    def _only_job_of(self, actor: Actor) -> JobInfo:
        claimed = self._claimed_by(actor.session)
        if len(claimed) != 1:
            listed = ", ".join(job.id for job in claimed[:20])
            raise UsageError(f"Give the job's id. You hold {listed or 'none'}.")
        return claimed[0]

    def _post(self, request: ChangeJob, actor: Actor, origin: str, created: str) -> JobInfo:
        if not one_line(request.title):
            raise UsageError("A job needs a title.")
        job_id = ids.random_id()
        while jobs.get(self._db, self._project, job_id):
            job_id = ids.random_id()
        priority = _PRIORITIES.index("medium")
        jobs.insert_blank(
            self._db, self._project, job_id, priority=priority, origin=origin, created=created or clock.now()
        )
        return self._amend(job_id, request, actor, "job.posted")

    def _claim_next(self, actor: Actor) -> JobInfo | None:
        row = jobs.next_ready(self._db, self._project)
        if row is None:
            return None
        return self._move(_info(row), "claimed", actor)

    def _act_on(self, job: JobInfo, request: ChangeJob, actor: Actor) -> JobInfo:
        action = request.action
        if action == "post":
            _check_description_was_read(job, request)
            return self._amend(job.id, request, actor, "job.amended")
        if _is_repeat(job, action, actor):
            has_more_to_say = request.outcome not in job.outcome
            return self._move(job, job.state, actor, request.outcome) if has_more_to_say else job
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
        audit.record(self._db, self._project, event_kind, actor, job_id, title=job.title)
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

    def _move(self, job: JobInfo, state: str, actor: Actor, outcome: str = "") -> JobInfo:
        if state == "open":
            holder = None
            event_kind = "job.released"
        else:
            holder = msgspec.json.encode(self._holders.of(actor))
            event_kind = f"job.{state}"
        whole_outcome = outcome if state == "done" else _append_outcome(job.outcome, outcome)
        jobs.set_state(self._db, self._project, job.id, state, holder=holder, outcome=whole_outcome)
        audit.record(self._db, self._project, event_kind, actor, job.id, title=job.title, text=one_line(outcome, 1000))
        return self.find(job.id)


def _check_lengths(request: ChangeJob) -> None:
    for field, limit in _MAX_CHARACTERS.items():
        text = getattr(request, field) or ""
        if len(text) > limit:
            raise UsageError(f"The {field} is over {limit:,} characters. Shorten it.")


def _check_holder(job: JobInfo, action: JobAction, actor: Actor) -> None:
    """Keep an agent from a job that another has claimed. A person may do anything to such a job but claim it."""
    is_claimed_by_another = job.state == "claimed" and job.session != actor.session
    if is_claimed_by_another and (actor.session or action == "claim"):
        raise AxiomError(f"Job {job.id} is claimed by {Holder(job.holder, job.session)}.")


def _check_description_was_read(job: JobInfo, request: ChangeJob) -> None:
    if request.description is None or request.description_read is None:
        return
    if job.description not in (request.description_read, request.description):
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
    return action != "complete" or job.session == actor.session


def _append_outcome(earlier: str, latest: str) -> str:
    """Join the two, dropping the oldest text if they are too long together."""
    limit = _MAX_CHARACTERS["outcome"]
    return f"{earlier}\n{latest}".strip()[-limit:]


def _shown_state(row: jobs.JobRow) -> JobState:
    if row.state != "open":
        return row.state
    return "blocked" if row.waits_for else "ready"


def _info(row: jobs.JobRow) -> JobInfo:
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
    )
