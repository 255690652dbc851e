"""What the daemon and its worker say to each other: MessagePack behind a four-byte length, over the worker's pipes."""

import msgspec
from msgspec import Struct

from axiom_client.protocol.daemon import ModelState


class Job(Struct, tag=True):
    project: str


class Inventory(Job):
    """Answered with the keys in the project's table."""


class Row(Struct):
    key: str
    text: str
    vector: bytes | None


class Upsert(Job):
    """Answered with the vectors that had to be computed."""

    rows: list[Row]


class Query(Job):
    text: str
    limit: int
    by_keyword: bool = True


class Compact(Job):
    pass


class Order(Struct):
    number: int
    job: Inventory | Upsert | Query | Compact


class Answer(Struct, tag=True):
    number: int = 0
    error: str = ""
    keys: list[str] = []
    """For a query, those that match by keyword, best first."""
    nearest: list[tuple[str, float]] = []
    """Keys with their cosine similarity, highest first."""
    vectors: dict[str, bytes] = {}


class Progress(Struct, tag=True):
    state: ModelState
    detail: str = ""
    downloaded_bytes: int = 0


def pack(message: Order | Answer | Progress) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(4) + body
