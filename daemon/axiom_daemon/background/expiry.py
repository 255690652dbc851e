"""Erasing session data that has passed its time."""

import anyio

from axiom_daemon.actor import DAEMON
from axiom_daemon.projects import session_files
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.settings import Settings
from axiom_daemon.store import retention
from axiom_daemon.store.thread import Store

# Whoever started the daemon goes first.
_FIRST_WAIT_SECONDS = 3
_PERIOD_SECONDS = 6 * 3600


async def step(store: Store, settings: Settings) -> None:
    await anyio.sleep(_FIRST_WAIT_SECONDS)
    await store.run(retention.purge, store.db, DAEMON, days=settings.values.retention_days)
    await in_pool(session_files.purge, days=settings.values.retention_days)
    await anyio.sleep(_PERIOD_SECONDS)
