"""The outcome of one check."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """What a check found, and what to do about it."""

    check: str
    state: Literal["ok", "warning", "failed", "not checked"]
    detail: str
    fix: str = ""
    """The advice that the user is shown."""
    mend: Callable[[], object] | None = None
    """What `--fix` does, where that takes no decision of the user's."""

    @property
    def summary(self) -> str:
        return f"{self.check}: {self.detail}"
