"""The audit trail's hash chain. The daemon builds it with this, and an export is checked with this alone."""

import hashlib
from collections.abc import Iterable
from typing import Any

import msgspec

from axiom_client.protocol.audit import AuditVerdict

PURGE = "sessions.purged"


def link(previous: str, fields: Iterable[Any]) -> str:
    return hashlib.sha256(msgspec.json.encode((previous, *fields))).hexdigest()


def digest(payload: str) -> str:
    return hashlib.sha256(payload.encode()).hexdigest()


def verify(rows: Iterable[tuple[Any, ...] | None], anchor: tuple[int, str] = (0, "")) -> AuditVerdict:
    """Each row has the fields of an `AuditEvent`, or is None if it could not be read.

    `anchor` is the number and hash of an event that is known to have been in the chain. Without one, nothing shows that
    the end was cut off.
    """
    rows, previous, count = iter(rows), "", 0
    erased: dict[str, list[tuple[int, str, str]]] = {}
    for row in rows:
        if row is None:
            return AuditVerdict(count, count + 1, "altered", previous)
        *fields, hashed, payload = row
        seq, at, project, kind, _, session, _, payload_digest = fields
        is_linked = hashed == link(previous, (count + 1, *fields[1:]))
        if not is_linked or seq != count + 1:
            # The event that belongs here may have been given a later place, with or without its number.
            is_later = any(each and each[8] == link(previous, (count + 1, *each[1:8])) for each in rows)
            is_gone = seq != count + 1 and not is_linked
            return AuditVerdict(
                count, count + 1, "reordered" if is_later else "removed" if is_gone else "altered", previous
            )
        is_whole = bool(session) if payload is None else isinstance(payload, str) and digest(payload) == payload_digest
        if not is_whole or (seq == anchor[0] and hashed != anchor[1]):
            return AuditVerdict(count, seq, "altered", previous)
        if payload is None:
            erased.setdefault(project, []).append((seq, at, previous))
        elif kind == PURGE:
            before = msgspec.json.decode(payload)["before"]
            erased = {
                key: [e for e in events if e[1] > before or project not in ("", key)] for key, events in erased.items()
            }
        previous, count = hashed, seq
    if unexplained := min((each for events in erased.values() for each in events), default=None):
        return AuditVerdict(unexplained[0] - 1, unexplained[0], "altered", unexplained[2])
    return (
        AuditVerdict(count, count + 1, "removed", previous) if count < anchor[0] else AuditVerdict(count, head=previous)
    )
