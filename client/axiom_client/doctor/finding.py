"""The outcome of one check."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "warning", "failed", "not checked"]
    detail: str
    fix: str = ""
    mend: Callable[[], object] | None = None
    """What `--fix` does, where that takes no decision of the user's."""
