"""What the daemon and its worker say to each other: MessagePack behind a four-byte length, over the worker's pipes."""

import msgspec
from msgspec import Struct

from axiom_client.protocol.daemon import ModelState

LENGTH_BYTES = 4


class Job(Struct, tag=True):
    """Something for the worker to do with one project's table."""

    project: str


class Inventory(Job):
    """List the keys in the table."""


class Row(Struct):
    key: str
    text: str
    vector: bytes | None
    """None if the worker must compute it."""


class Upsert(Job):
    """Add the rows that the table lacks. The answer has the vectors that had to be computed."""

    rows: list[Row]


class Query(Job):
    """Find the rows nearest to a text in meaning and, with `by_keyword`, those that share its words."""

    text: str
    limit: int
    by_keyword: bool = True
    request: str = ""
    """The prompt behind the text, which counts for half as much in meaning."""


class Compact(Job):
    """Merge the table's fragments and delete its old versions."""


class Order(Struct):
    """A job, with the number that its answer will repeat."""

    number: int
    job: Inventory | Upsert | Query | Compact


class Answer(Struct, tag=True):
    number: int = 0
    error: str = ""
    keys: list[str] = []
    """For a query, the keys that match by keyword, best first."""
    nearest: list[tuple[str, float]] = []
    """Keys with their cosine similarity on the default model's scale, highest first."""
    everyday: float = 0.0
    """For a query, its cosine with the nearest of the prompts that are about no project."""
    vectors: dict[str, bytes] = {}


class Progress(Struct, tag=True):
    """How far the worker has got with loading the model."""

    state: ModelState
    detail: str = ""
    downloaded_bytes: int = 0
    vector_space: str = ""
    """Once it is ready, the name under which its vectors are cached."""


def pack(message: Order | Answer | Progress) -> bytes:
    """Encode a message for the pipe, with its length first."""
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(LENGTH_BYTES) + body
