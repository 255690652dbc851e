"""What SQLite and the team server's PostgreSQL both offer, so that the SQL of the board and the trail is written once."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Any, Protocol


class Sql(Protocol):
    """A connection that takes SQLite's `?` for a parameter, its `group_concat`, and its `+project` to pass over an index."""

    def run(self, sql: str, *parameters: Any) -> list[Any]:
        """Run one statement, and return its rows."""

    def transaction(self) -> AbstractContextManager[None]:
        """Commit on leaving, or roll back on an exception. An inner transaction joins the outer one."""


def places(values: Collection[object]) -> str:
    """Return a `?` for each value. With no values, `IN` them matches no row."""
    return ", ".join("?" for _ in values) or "NULL"
