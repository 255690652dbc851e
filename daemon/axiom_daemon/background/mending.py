"""Keeping the launcher and the list of projects whole, since Axiom is off without either."""

import anyio

from axiom_client.install.launcher import mend_launcher
from axiom_daemon.guard.guard import Guard
from axiom_daemon.runtime.pool import in_pool

_PERIOD_SECONDS = 2


async def step(guard: Guard) -> None:
    await anyio.sleep(_PERIOD_SECONDS)
    await in_pool(mend_launcher)
    await in_pool(guard.registry.refresh)
