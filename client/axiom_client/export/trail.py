"""The audit trail as JSON lines, and reading that back."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from axiom_client.connection import call
from axiom_client.protocol.audit import AuditEvent, ReadAudit


def exported() -> Iterator[bytes]:
    after = 0
    while events := call(ReadAudit(after)):
        yield msgspec.json.Encoder().encode_lines(events)
        after = events[-1].seq


def rows_in(lines: Iterable[bytes]) -> Iterator[tuple[Any, ...] | None]:
    decoder = msgspec.json.Decoder(AuditEvent)
    for line in filter(bytes.strip, lines):
        try:
            yield msgspec.structs.astuple(decoder.decode(line.removeprefix(b"\xef\xbb\xbf")))
        except ValueError:
            yield None
