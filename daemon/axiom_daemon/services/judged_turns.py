"""Giving the judge what an agent changed in a turn."""

import msgspec
from msgspec import Struct

from axiom_daemon.checks.change import Change
from axiom_daemon.enforcement.open_breaches import Mark
from axiom_daemon.judge.diff import Diff
from axiom_daemon.projects.registry import project_id
from axiom_daemon.records.ids import derived_id
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.services import judged_changes, turn_changes
from axiom_daemon.store import queue
from axiom_shims.location import Location

KEY_PREFIX = "turn "
# About 12,000 tokens.
_DIFF_BYTES = 36_000


class Turn(Struct, frozen=True):
    """A turn's diff, as it waits in the queue."""

    session: str
    root: str
    diff: Diff


async def queue_turn(
    projects: OpenProjects, session: str, location: Location, mark: Mark, uncommitted: list[Change] | None
) -> None:
    """Queue the changes since a mark, if any of them is for the judge to read. Raises GitError."""
    changed = await in_pool(turn_changes.since, location, mark, uncommitted)
    diff = await in_pool(judged_changes.diff_of, location.root, changed, _DIFF_BYTES)
    if not diff.files and not diff.cut_paths:
        return
    payload = msgspec.json.encode(Turn(session, location.root, diff)).decode()
    store = projects.store
    key = KEY_PREFIX + derived_id(payload)
    await store.run(queue.put_with_payload, store.db, "judge", project_id(location.project), key, payload)
    projects.judge.wakeup.set()
