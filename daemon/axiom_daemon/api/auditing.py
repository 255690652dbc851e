"""The auditor: after a session, looking for corrections and decisions that nobody recorded."""

import anyio.from_thread
import anyio.to_thread

from axiom_client.protocol.decisions import Draft
from axiom_daemon.actor import Actor
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.api.extracting import queue_extraction
from axiom_daemon.capture import cues, proposals
from axiom_daemon.hosts import transcripts
from axiom_daemon.judge.extraction import TEXT_BYTES
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord, embedded_text
from axiom_daemon.secrets import redact
from axiom_daemon.sessions import stored

_MOST_FINDINGS = 20


async def audit_ended_sessions(core: Core, place: OpenCheckout, also: str = "") -> None:
    """Audit the checkout's sessions that ended or were killed, and the session `also` as far as it has got."""
    for each in await core.store.run(stored.unaudited, core.db, place.root):
        if (each.id == also or each.is_over) and each.id not in core.being_audited:
            core.being_audited.add(each.id)
            try:
                await anyio.to_thread.run_sync(_audit, core, place, each, each.id != also, abandon_on_cancel=True)
            finally:
                core.being_audited.discard(each.id)


def _audit(core: Core, place: OpenCheckout, session: stored.Unaudited, is_over: bool) -> None:
    source = f"session {session.id[:8]}"
    found = dict.fromkeys(statement for text in session.statements for statement in cues.statements(text))
    has_judge, chunk, position = core.settings.values.judge != "off", "", session.position

    def send() -> None:
        anyio.from_thread.run(lambda: core.store.run(queue_extraction, core, place, source, chunk, is_private=True))

    for turn in transcripts.turns(session.transcript, session.position):
        position = turn.end
        text = redact(cues.typed_by_person(turn.text))
        if turn.is_user and len(found) < _MOST_FINDINGS:
            found |= dict.fromkeys(cues.statements(text))
        if has_judge and text:
            line = f"{'Person' if turn.is_user else 'Agent'}: {text}\n"
            if len((chunk + line).encode()) > TEXT_BYTES:
                send()
                chunk = ""
            chunk += line
    if chunk:
        send()

    def propose() -> None:
        view, actor = place.view, Actor("auditor")
        kept: list[DecisionRecord | MemoryRecord] = (
            [*view.decisions.values(), *core.memories(place).values()] if found else []
        )
        records = [*map(embedded_text, kept), *"".join(view.soul.values()).splitlines()]
        for kind, sentence in list(found)[:_MOST_FINDINGS]:
            if not cues.is_recorded(sentence, records):
                draft = Draft(title=cues.title_of(sentence), origin=source)
                proposals.propose(core.db, place.project.id, draft, sentence, actor, kind=kind, is_private=True)
        stored.note_audited(core.db, session.id, position, is_over=is_over)

    anyio.from_thread.run(core.store.run, propose)
