"""Taking in changed files, and tidying up once things are quiet."""

import anyio

from axiom_daemon.background import heap
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.guard import blocks
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.store import audit

# An editor's save or a branch switch is a burst of events.
_SETTLE_SECONDS = 0.05
# Work that the next change would undo waits for a lull. A hook that needs it sooner does it.
_QUIET_SECONDS = 0.3


async def step(projects: OpenProjects, enforcer: Enforcer) -> None:
    """Wait for a change, follow the changes until they stop, then bring the checks up to date and free memory."""
    store = projects.store
    is_changing = await projects.needs_upkeep.wait()
    while is_changing:
        await anyio.sleep(_SETTLE_SECONDS)
        await store.run(blocks.audit_waiting, store.db)
        is_finished = False
        while not is_finished:
            is_finished = await projects.refresh_all()
        is_changing = await projects.needs_upkeep.wait(_QUIET_SECONDS)
    await in_pool(enforcer.save_all)
    await store.run(audit.anchor, store.db)
    await store.run(store.db.release_memory)
    for checkout in projects.checkouts():
        await in_pool(checkout.project.snapshot.stances.release_memory)
    heap.release()
