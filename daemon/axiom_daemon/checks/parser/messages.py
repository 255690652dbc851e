"""The messages between the parser process and its parent: plain Python values, each after its length."""

import marshal
from collections.abc import Callable
from typing import Any

_LENGTH_BYTES = 4


def pack(value: Any) -> tuple[bytes, bytes]:
    """Return a message's length and its body. Joining them would copy a large file once more."""
    body = marshal.dumps(value)
    return len(body).to_bytes(_LENGTH_BYTES), body


def receive(read: Callable[[int], bytes]) -> Any:
    """Read one message with `read`, which gives up to so many bytes. Raises EOFError if the pipe closes first."""
    length = int.from_bytes(_read_exactly(read, _LENGTH_BYTES))
    return marshal.loads(_read_exactly(read, length))


def _read_exactly(read: Callable[[int], bytes], length: int) -> bytearray:
    received = bytearray()
    while len(received) < length:
        chunk = read(length - len(received))
        if not chunk:
            raise EOFError
        received += chunk
    return received
