"""What each kind of loosening reports."""

import hashlib
from typing import NamedTuple

import msgspec


class Loss(NamedTuple):
    """One way in which something binds less. The text names only the later state, so equal losses are equal text."""

    text: str
    is_certain: bool = True
    """False where only a reader can tell, as when the words of a decision that has no check are changed."""


class Difference(NamedTuple):
    """How one subject, such as a decision, differs between two states. A change that only tightens has no losses."""

    subject: str
    """What a person gives `axiomctl accept`."""
    title: str
    name: str
    """The file under `.axiom/` to show it at."""
    is_required: bool
    losses: list[Loss]
    before: str
    after: str
    """With `before`, a hash of all that the subject's force depends on."""
    paths: tuple[str, ...] = ()
    """A decision's scope in the earlier state."""


def pin(value: object) -> str:
    """Hash a value, alike on every machine."""
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:16]
