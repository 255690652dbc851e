"""A hook's message as the shim frames it, and the reply that the shim prints."""

import json
import os
from typing import Any, NamedTuple

from axiom_shims.hook import FORWARDED


class Delivery(NamedTuple):
    host: str
    moment: str
    parent_pid: int
    variables: dict[str, str]
    payload: bytes


class BadPayload(Exception):
    """The host sent something that is not the event it should be."""


def unpack(body: bytes) -> Delivery:
    try:
        host, moment, pid, *values, payload = body.split(b"\0", 3 + len(FORWARDED))
        variables = {name.decode(): os.fsdecode(value) for name, value in zip(FORWARDED, values, strict=True)}
        return Delivery(host.decode(), moment.decode(), int(pid), variables, payload)
    except ValueError as error:
        raise BadPayload("the hook and the daemon are from different installations") from error


def parse_payload(payload: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(payload.decode("utf-8-sig", errors="replace"))
        # JavaScript hosts cut strings in the middle of a character, which leaves half of a surrogate pair.
        if b"\\ud" in payload or b"\\uD" in payload:
            fields = json.loads(json.dumps(fields, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise BadPayload(f"the host's message is not JSON ({error})") from error
    if not isinstance(fields, dict):
        raise BadPayload("the host's message is not a JSON object")
    return fields


def text_of(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def pack(stdout: dict[str, Any], stderr: str = "", code: int = 0) -> bytes:
    return bytes([code]) + json.dumps(stdout).encode() + b"\0" + stderr.encode()
