"""A reply on its way to a client."""

from collections.abc import Callable
from typing import NamedTuple


class Answer(NamedTuple):
    body: bytes
    settle: Callable[[bool], None] | None = None
    """If anything depends on it, called with whether the reply was delivered."""
