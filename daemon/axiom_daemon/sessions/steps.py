"""Audit events as lines of a trace or of the notepad."""

import msgspec

from axiom_client.protocol.audit import AuditEvent
from axiom_client.protocol.sessions import Step
from axiom_client.text import one_line

_TEXTS = (
    "occasion",
    "agent_type",
    "title",
    "outcome",
    "winner",
    "status",
    "text",
    "reason",
    "note",
    "path",
    "file",
    "origin",
)
_LISTS = ("objections", "paths", "files", "rules", "decisions")


def step_of(event: AuditEvent) -> Step:
    fields = msgspec.json.decode(event.payload or '{"text": "(purged)"}')
    parts = [
        event.subject,
        *(fields.get(name) for name in _TEXTS),
        *(each for name in _LISTS for each in fields.get(name, ())),
    ]
    parts = parts[1:2] + list(fields["objections"]) if "objections" in fields else parts
    parts += [f"showed {len(fields['shown'])}"] if "shown" in fields else []
    return Step(
        event.at, event.actor, event.session, event.kind, one_line(" · ".join(map(str, filter(None, parts))), 8000)
    )
