"""Taking the server's news into this machine's database. All of it runs on the store's thread."""

from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import astuple, replace

from axiom_client import chain
from axiom_client.errors import AxiomError
from axiom_client.protocol.audit import AuditEvent
from axiom_daemon import clock
from axiom_daemon.actor import DAEMON, Actor, actor_from
from axiom_daemon.capture import proposals
from axiom_daemon.coordination import notepad
from axiom_daemon.coordination.board import info_of
from axiom_daemon.sessions.steps import HAPPENED_AT, TEAM_TIME, payload_of
from axiom_daemon.store import audit, jobs, team
from axiom_daemon.store import proposals as proposal_rows
from axiom_daemon.store.database import Database
from axiom_daemon.team import events, progress
from axiom_daemon.team.memberships import Membership
from axiom_daemon.team.messages import Cursor, Jobs, News, Part
from axiom_daemon.team.progress import Progress
from axiom_daemon.team.replica_board import ReplicaBoard

# The kinds that this machine's notepad shows. The others are only in the team's trail.
_COPIED = ("job.", "paths.", notepad.NOTE)
_ENDS_OF_A_CLAIM = ("job.released", "job.cancelled", "job.done", "job.amended")
_NEWS_AT_JOINING = timedelta(days=1)


class TouchedClaim(NamedTuple):
    """A job that a session here had claimed, and that somebody on another machine, or the server, has changed."""

    session: str
    job_id: str
    by: str


def begin(db: Database, project: str, membership: Membership, *, is_renewal: bool) -> None:
    """Prepare the replica for a server. What happened here before a project joins, or while it is away, is not sent."""
    with db.transaction():
        now = progress.load(db, project)
        source = f"{membership.url} {membership.welcome.project}"
        if now.source != source:
            team.start_again(db, project, f"{project} until {clock.now()}")
            now = Progress(source)
        if not is_renewal:
            last = audit.last_seq(db)
            quiet_until = clock.stamp(datetime.now(UTC) - _NEWS_AT_JOINING)
            now = replace(now, joined_after=last, sent_through=last, quiet_until=quiet_until)
        team.forget_parts(db, project)
        progress.save(db, project, replace(now, cursor=replace(now.cursor, version=0)))


def stored_parts(db: Database, project: str) -> list[Part]:
    return [msgspec.json.decode(encoded, type=Part) for encoded in team.parts(db, project)]


def start_again(db: Database, project: str, asked: Cursor) -> None:
    """Set aside a replica that the server's trail no longer holds, and send again all that the server may have lost."""
    with db.transaction():
        before = progress.load(db, project)
        if before.cursor != asked:
            return
        now = clock.now()
        team.start_again(db, project, f"{project} until {now}")
        audit.record(db, project, "team.diverged", DAEMON, events=asked.seq, hash=asked.hash)
        after = replace(before, cursor=Cursor(), quiet_until=before.heard_until, sent_through=before.joined_after)
        progress.save(db, project, replace(after, diverged=now))


def take(
    db: Database, project: str, machine: str, board: ReplicaBoard, asked: Cursor, news: News
) -> list[TouchedClaim] | None:
    """Store the news since the cursor `asked`, all or none. Returns None if the replica has moved on meanwhile.

    Raises AxiomError if the events do not continue the chain.
    """
    with db.transaction():
        before = progress.load(db, project)
        if before.cursor != asked:
            return None
        _check_chain(asked, news)
        team.add_events(db, project, news.events)
        touched = []
        for event in news.events:
            payload = payload_of(event)
            is_own = payload.get(events.MACHINE) == machine
            if event.kind.startswith("proposal."):
                _follow_proposal(db, project, event)
            elif event.at > before.quiet_until and _is_for_the_notepad(event, payload, is_own=is_own):
                _copy(db, project, event, payload, is_own=is_own)
            if event.kind in _ENDS_OF_A_CLAIM and not is_own:
                touched += _claim_here(db, project, event)
        board.take(Jobs(news.cursor.seq, news.jobs))
        for part in news.parts:
            team.put_part(db, project, part.machine, part.name, msgspec.json.encode(part))
        heard_until = news.events[-1].at if news.events else before.heard_until
        progress.save(db, project, replace(before, cursor=news.cursor, heard_until=heard_until))
    return touched


def _check_chain(asked: Cursor, news: News) -> None:
    seq, last_hash = asked.seq, asked.hash
    for event in news.events:
        seq += 1
        if event.payload is None or not chain.follows(last_hash, seq, astuple(event)):
            raise AxiomError(f"Event {seq:,} of the server's trail was altered or removed, so the replica stops there.")
        last_hash = event.hash
    if (seq, last_hash) != (news.cursor.seq, news.cursor.hash):
        raise AxiomError(f"The server's trail lacks the events after number {seq:,}, so the replica stops there.")


def _is_for_the_notepad(event: AuditEvent, payload: dict[str, Any], *, is_own: bool) -> bool:
    if not event.kind.startswith(_COPIED) or payload.get(events.IS_HISTORY):
        return False
    # Of this machine's own events, its trail lacks only the changes to jobs that the server made for it.
    return not is_own or (event.kind.startswith("job.") and not payload.get(events.IS_BROUGHT))


def _copy(db: Database, project: str, event: AuditEvent, payload: dict[str, Any], *, is_own: bool) -> None:
    """Add one of the team's events to this machine's trail, which is what agents are told from."""
    member, _, name = event.actor.partition(":")
    actor = actor_from(name, event.session)
    if not is_own:  # Its session is left out, since one here may have the same id.
        actor = replace(actor, member=member, session="") if name else DAEMON
    fields = {field: value for field, value in payload.items() if field in ("title", "text", "paths")}
    fields[TEAM_TIME] = payload.get(HAPPENED_AT, event.at)
    audit.record(db, project, event.kind, actor, event.subject, **fields)


def _claim_here(db: Database, project: str, event: AuditEvent) -> list[TouchedClaim]:
    row = jobs.get(db, project, event.subject)
    shared = team.shared_job(db, project, event.subject)
    if row is None or row.state != "claimed" or (shared and shared.seq >= event.seq):
        return []
    job = info_of(row)
    if job.machine or not job.session:
        return []
    member, is_a_member, _ = event.actor.partition(":")
    return [TouchedClaim(job.session, job.id, member if is_a_member else "The team server")]


def _follow_proposal(db: Database, project: str, event: AuditEvent) -> None:
    """Queue for review what an agent proposed on the server, until any member answers it."""
    if event.kind == events.PROPOSED:
        proposal = events.proposal_in(event)
        proposals.put(db, project, proposal, Actor("mcp", member=proposal.draft.author))
    elif event.kind == proposals.REOPENED:
        if proposal_rows.get(db, project, event.subject):
            proposal_rows.set_state(db, project, event.subject, "waiting")
    else:
        state: proposal_rows.State = "approved" if event.kind == "proposal.approved" else "rejected"
        proposal_rows.set_state_if_waiting(db, project, event.subject, state)
