"""What a daemon tells the team: its events, sessions and unmerged decisions, and the default branch's records."""

import contextlib
from collections import Counter

import anyio.to_thread
import msgspec

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.decisions import Decision
from axiom_client.text import one_line
from axiom_daemon.actor import PERSON
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import ids
from axiom_daemon.records.tidying import tidy_time
from axiom_daemon.secrets import without_secrets
from axiom_daemon.sessions.steps import HAPPENED_AT
from axiom_daemon.store.postgres import knowledge
from axiom_daemon.team import events
from axiom_daemon.team.messages import Push, SendEvents, ShareDecisions, SharedEvent, ShareSessions
from axiom_daemon.team.unmerged import as_shared
from axiom_daemon.team_server.grants import Grant, Need
from axiom_daemon.team_server.routing import Call, message
from axiom_daemon.team_server.writer import Work, Writer

# Room for 50,000 decisions, which take about 700 bytes each, and their checks and memories.
_MAX_PUSH_BYTES = 48 << 20


@message(Need.MEMBER)
async def send_events(call: Call, request: SendEvents, writer: Writer) -> None:
    machine = call.machine
    by_key = {f"{machine.id} {event.key}": event for event in request.events}
    payloads = {key: _checked_payload(event, call.grant) for key, event in by_key.items()}

    def record(work: Work) -> None:
        for key, event in by_key.items():
            if work.subject_if_done(key) is None:
                work.record(event.kind, machine.acting(event.actor), one_line(event.subject), key=key, **payloads[key])

    await writer.change(machine, record, by_key)


def _checked_payload(event: SharedEvent, grant: Grant) -> dict[str, object]:
    if event.kind not in events.SHARED:
        raise UsageError(f"The server does not take events of the kind {event.kind}. It may need an upgrade.")
    if events.SHARED[event.kind].is_a_persons:
        grant.require(Need.PERSON)
    try:
        return events.shared_fields(event.kind, event.payload) | {HAPPENED_AT: tidy_time(event.at[:40], "at")}
    except msgspec.ValidationError as error:
        raise UsageError(f"An event of the kind {event.kind} is malformed: {error}.") from error


@message(Need.MEMBER)
async def share_sessions(call: Call, request: ShareSessions, writer: Writer) -> None:
    machine = call.machine
    await writer.change(
        machine, lambda work: work.put_part(machine.id, call.grant.member, "sessions", request.sessions)
    )


@message(Need.MEMBER)
async def share_decisions(call: Call, request: ShareDecisions, writer: Writer) -> None:
    machine = call.machine
    decisions = await anyio.to_thread.run_sync(_valid_among, request.decisions)
    await writer.change(machine, lambda work: work.put_part(machine.id, call.grant.member, "decisions", decisions))


def _valid_among(decisions: list[Decision]) -> list[Decision]:
    """Return the decisions that a file could hold. Every member's conflict rules will read them."""
    valid = []
    for decision in decisions:
        with contextlib.suppress(AxiomError):  # No daemon sends such a one.
            ids.check_id("id", decision.id)
            valid.append(decision_file.tidy(as_shared(decision, one_line(decision.branch, 200))))
    return valid


@message(Need.PERSON, _MAX_PUSH_BYTES)
async def push(call: Call, request: Push, writer: Writer) -> None:
    machine = call.machine
    pushed = request.knowledge
    content = await anyio.to_thread.run_sync(lambda: msgspec.json.encode(without_secrets(pushed)))

    def replace_knowledge(work: Work) -> None:
        earlier = knowledge.stamp(work.db, work.project)
        if earlier and earlier.committed_at > pushed.committed_at and not request.force:
            raise AxiomError("The server has the records of a newer commit. Pull first, or give --force.")
        knowledge.put(work.db, work.project, pushed.committed_at, content)
        held_by = dict(Counter(pushed.held_by.values()))
        work.record("records.pushed", machine.acting(PERSON), pushed.commit, branch=pushed.branch, held_by=held_by)

    await writer.maintain(machine.project, replace_knowledge)
