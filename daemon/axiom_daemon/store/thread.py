"""The one thread at a time that may touch the database and change a project."""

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
