"""The auditor: after a session, looking for corrections and decisions that nobody recorded."""

from collections.abc import Callable

from axiom_client.protocol.decisions import Draft
from axiom_daemon.actor import Actor
from axiom_daemon.capture import cues, proposals
from axiom_daemon.hosts import transcripts
from axiom_daemon.judge.extraction import TEXT_BYTES
from axiom_daemon.projects.record import Searchable, embedded_text
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services.extraction import queue_extraction
from axiom_daemon.sessions.process import HostProcess
from axiom_daemon.store import sessions as stored_sessions
from axiom_daemon.store.sessions import SessionRow

_AUDITOR = Actor("auditor")
_MOST_FINDINGS = 20


async def audit_ended_sessions(
    projects: OpenProjects, sessions: LiveSessions, checkout: OpenCheckout, running_session: str = ""
) -> None:
    """Audit the checkout's sessions that ended or were killed, and `running_session` as far as it has got."""
    store = projects.store
    for row in await store.run(stored_sessions.unaudited, store.db, checkout.root):
        is_over = bool(row.ended) or HostProcess(row.host_pid, row.host_started).has_ended()
        if row.id in sessions.being_audited or not (is_over or row.id == running_session):
            continue
        sessions.being_audited.add(row.id)
        try:
            await _audit(projects, checkout, row, is_over=row.id != running_session)
        finally:
            sessions.being_audited.discard(row.id)


async def _audit(projects: OpenProjects, checkout: OpenCheckout, row: SessionRow, *, is_over: bool) -> None:
    store = projects.store
    source = f"session {row.id[:8]}"

    def send_to_judge(text: str) -> None:
        store.submit(queue_extraction, projects.judge, checkout, source, text, is_private=True)

    statements, position = await in_pool(_read_transcript, row, send_to_judge if projects.judge.is_on else None)
    unrecorded = await in_pool(_unrecorded, projects, checkout, statements) if statements else []

    def propose() -> None:
        for kind, sentence in unrecorded:
            draft = Draft(title=cues.title_of(sentence), origin=source)
            proposals.propose(store.db, checkout.project.id, draft, sentence, _AUDITOR, kind=kind, is_private=True)
        stored_sessions.note_audited(store.db, row.id, position, is_over=is_over)

    await store.run(propose)


def _read_transcript(row: SessionRow, send_to_judge: Callable[[str], None] | None) -> tuple[list[cues.Statement], int]:
    """Return what the person said that reads as a correction or a decision, and how far the transcript was read."""
    found: dict[cues.Statement, None] = {}
    for sentence in row.statements.splitlines():
        found.update(dict.fromkeys(cues.statements(sentence)))
    position = row.position
    chunk = ""
    for turn in transcripts.turns(row.transcript, row.position):
        position = turn.end
        if not turn.is_user and not send_to_judge:
            continue
        text = cues.typed_by_person(turn.text)
        if turn.is_user and len(found) < _MOST_FINDINGS:
            found.update(dict.fromkeys(cues.statements(text)))
        if send_to_judge and text:
            line = f"{'Person' if turn.is_user else 'Agent'}: {text}\n"
            if len((chunk + line).encode()) > TEXT_BYTES:
                send_to_judge(chunk)
                chunk = ""
            chunk += line
    if send_to_judge and chunk:
        send_to_judge(chunk)
    return list(found)[:_MOST_FINDINGS], position


def _unrecorded(
    projects: OpenProjects, checkout: OpenCheckout, statements: list[cues.Statement]
) -> list[cues.Statement]:
    """Return the statements that no decision, memory or line of the soul already makes."""
    view = checkout.view
    records: list[Searchable] = [*view.decisions.values(), *projects.memories(checkout).values()]
    texts = [embedded_text(record) for record in records] + "".join(view.soul.values()).splitlines()
    return [statement for statement in statements if not cues.is_recorded(statement[1], texts)]
