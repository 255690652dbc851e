"""The one thread at a time that may touch the database and change a project."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

import anyio
import anyio.to_thread

from axiom_daemon.store.database import Database

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Store:
    """Runs work off the event loop, in the order asked, so that a slow disk never delays a hook."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._turn = anyio.CapacityLimiter(1)

    async def run(
        self, work: Callable[Parameters, Result], *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> Result:
        """Work that has begun always finishes, even if the caller is cancelled."""
        return await anyio.to_thread.run_sync(partial(work, *args, **kwargs), limiter=self._turn)

    async def read(self, work: Callable[[Database], Result]) -> Result:
        """For a long look at the database, on a connection of its own, so that no write waits for it."""

        def run() -> Result:
            with contextlib.closing(Database(self.db.path, only_reads=True)) as db:
                try:
                    return work(db)
                finally:
                    self.db.is_corrupt |= db.is_corrupt

        return await anyio.to_thread.run_sync(run)
