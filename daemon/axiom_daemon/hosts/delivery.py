"""A hook's message as the shim frames it, and the reply that the shim prints."""

import json
import os
import re
from typing import Any, NamedTuple

from axiom_client.protocol.hosts import Moment
from axiom_shims.relay import FORWARDED

# Hosts take this exit code to mean "block", so only a deliberate denial may carry it.
DENIAL_EXIT_CODE = 2
_ESCAPED_SURROGATE = re.compile(rb"\\u[dD]")


class Delivery(NamedTuple):
    """What the shim sends. `host` and `moment` are those that the hook entry was written for."""

    host: str
    moment: str
    parent_pid: int
    variables: dict[str, str]
    payload: bytes


class Message(NamedTuple):
    """A delivery whose sender and moment are known, for its adapter to read."""

    delivery: Delivery
    host: str
    name: str
    """The event's name, if the payload gives one."""
    moment: Moment
    fields: dict[str, Any]


class BadPayload(Exception):
    """The host sent something that is not the event it should be."""


def unpack(body: bytes) -> Delivery:
    """Split the body of the shim's frame into its parts. Raises BadPayload."""
    try:
        # The payload comes last, and may hold the separator.
        host, moment, pid, *values, payload = body.split(b"\0", maxsplit=3 + len(FORWARDED))
        variables = {name.decode(): os.fsdecode(value) for name, value in zip(FORWARDED, values, strict=True)}
        return Delivery(host.decode(), moment.decode(), int(pid), variables, payload)
    except ValueError as error:
        raise BadPayload("the hook and the daemon are from different installations") from error


def parse_payload(payload: bytes) -> dict[str, Any]:
    """Parse the JSON object that the host gave the hook. Raises BadPayload."""
    try:
        fields = json.loads(payload.decode("utf-8-sig", errors="replace"))
        # JavaScript hosts cut strings in the middle of a character, which leaves half of a surrogate pair.
        if _ESCAPED_SURROGATE.search(payload):
            without_surrogates = json.dumps(fields, ensure_ascii=False).encode(errors="replace")
            fields = json.loads(without_surrogates)
    except (ValueError, RecursionError) as error:
        raise BadPayload(f"the host's message is not JSON ({error})") from error
    if not isinstance(fields, dict):
        raise BadPayload("the host's message is not a JSON object")
    return fields


def nested_json(value: Any) -> Any:
    """Parse a field that the host sent as a JSON object inside a string. Any other value is returned as it is."""
    if not isinstance(value, str):
        return value
    try:
        return parse_payload(value.encode())
    except BadPayload:
        return value


def pack(stdout: dict[str, Any], stderr: str = "", code: int = 0) -> bytes:
    """Build the reply that tells the shim what to print on each stream, and which code to exit with."""
    return bytes([code]) + json.dumps(stdout).encode() + b"\0" + stderr.encode()
