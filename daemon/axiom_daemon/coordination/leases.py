"""Who holds which files.

Only the event loop uses this, so looking and taking are one step. No timer runs: a lease is found to have lapsed when
someone meets it.
"""

import os
import time
from collections.abc import Callable, Container, Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from msgspec import Struct

from axiom_client.protocol.coordination import LeaseInfo
from axiom_client.text import one_line
from axiom_daemon import clock
from axiom_daemon.coordination.holders import Holder, Holders
from axiom_daemon.coordination.patterns import folded, intersect, is_plain
from axiom_daemon.records.reading import Stamp, is_inside, stamp_of
from axiom_daemon.store.database import Database

IDLE_SECONDS = 120
# Hosts do not report an edit that the person declined. This is ample for one that goes ahead.
UNUSED_SECONDS = 15


class Target(NamedTuple):
    project: str
    root: str
    pattern: str
    is_file: bool = True
    """False if `*` and `?` in it are wildcards."""
    is_folder: bool = False
    """A folder that is being deleted. It takes no lease, and meets those on the files in it."""

    @property
    def path(self) -> str:
        return f"{self.root}/{self.pattern}"

    @property
    def key(self) -> str:
        return folded(self.path)


class Lease(Struct, kw_only=True):
    target: Target
    holder: Holder
    intent: str
    since: float
    until: float = 0
    """Set for a lock. An edit's lease has no fixed end."""
    stamp: Stamp | None = None
    """The file as its holder last left it."""
    is_used: bool = False
    subagent: str = ""
    head: Stamp | None = None
    """Where the checkout's history stood at the holder's last edit."""

    @property
    def id(self) -> str:
        return f"{self.holder.session} {self.target.key}"

    def info(self) -> LeaseInfo:
        since, until = (
            clock.stamp(datetime.fromtimestamp(each, UTC)) if each else "" for each in (self.since, self.until)
        )
        return LeaseInfo(
            path=self.target.pattern,
            checkout=self.target.root,
            kind="lock" if self.until else "edit",
            holder=self.holder.host,
            session=self.holder.session,
            intent=self.intent,
            since=since,
            until=until,
        )

    def __str__(self) -> str:
        why = f", for: “{one_line(self.intent, 200)}”" * bool(self.intent)
        if self.until:
            minutes = max(round((self.until - time.time()) / 60), 1)
            return f"{self.holder} has locked {one_line(self.target.pattern, 200)} for up to {minutes} more min{why}"
        return f"{self.holder} is editing {one_line(self.target.pattern, 200)}{why}"


class Leases:
    def __init__(self, holders: Holders, locks: Iterable[Lease]) -> None:
        self._holders = holders
        self._edits: dict[str, Lease] = {}
        self._locks = {each.id: each for each in locks}

    @property
    def version(self) -> int:
        return hash((*self._edits, *self._locks))

    def _has_lapsed(self, lease: Lease) -> bool:
        if lease.until:
            return time.time() > lease.until or not self._holders.is_alive(lease.holder, float("inf"))
        is_unused = not lease.is_used and time.time() - lease.since > UNUSED_SECONDS
        return (is_unused and stamp_of(lease.target.path) == lease.stamp) or not self._holders.is_alive(
            lease.holder, IDLE_SECONDS
        )

    def _standing(self, leases: Iterable[Lease]) -> list[Lease]:
        standing = []
        for lease in leases:
            if self._has_lapsed(lease):
                self.drop(lease)
            else:
                standing.append(lease)
        return standing

    def _all(self) -> list[Lease]:
        return [*self._locks.values(), *self._edits.values()]

    def where(self, is_wanted: Callable[[Lease], bool]) -> list[Lease]:
        return self._standing(filter(is_wanted, self._all()))

    def of_session(self, session: str) -> list[Lease]:
        """Without a look at whether they have lapsed."""
        return [each for each in self._all() if each.holder.session == session]

    def covering(self, target: Target) -> Iterator[Lease]:
        """Those that share a file with `target`. Some may have lapsed."""
        needs_all = not target.is_file or target.is_folder or _is_linked(target.path)
        for lease in self._all() if needs_all else filter(None, [*self._locks.values(), self._edits.get(target.key)]):
            if _share_a_file(lease.target, target, by_link=needs_all):
                yield lease

    def against(self, target: Target, session: str) -> list[Lease]:
        """Those that keep this session from `target`."""
        return self._standing([each for each in self.covering(target) if each.holder.session != session])

    def take(self, target: Target, holder: Holder, intent: str, subagent: str = "") -> None:
        """For an edit that nothing stands against."""
        lease = self._edits.get(target.key)
        if lease is None or not lease.is_used:
            stamp = stamp_of(target.path)
            self._edits[target.key] = Lease(target=target, holder=holder, intent=intent, since=time.time(), stamp=stamp)

        self._edits[target.key].subagent = subagent

    def globs_over(self, folder: str) -> list[Target]:
        """The locks on globs in the checkout that holds `folder`. Any thread may ask."""
        return [
            e.target for e in list(self._locks.values()) if not e.target.is_file and is_inside(e.target.root, folder)
        ]

    def lock(self, lease: Lease) -> None:
        self._locks[lease.id] = lease

    def drop(self, lease: Lease) -> None:
        table, key = (self._locks, lease.id) if lease.until else (self._edits, lease.target.key)
        if table.get(key) is lease:
            del table[key]

    def end_edits(self, session: str, but: Container[str] = ()) -> None:
        self._edits = {key: e for key, e in self._edits.items() if e.holder.session != session or e.subagent in but}

    def locks(self) -> list[Lease]:
        return self._standing(list(self._locks.values()))


def target_of(project: str, root: str, pattern: str) -> Target:
    return Target(project, root, pattern, is_plain(pattern))


def _is_linked(path: str) -> bool:
    try:
        return os.stat(path).st_nlink > 1
    except OSError:
        return False


def _share_a_file(one: Target, other: Target, *, by_link: bool) -> bool:
    if not (one.is_file and other.is_file):
        return one.root == other.root and intersect(one.pattern, other.pattern)
    if is_inside(one.key, other.key) or is_inside(other.key, one.key):  # A plain lock may come to be a folder.
        return True
    try:
        return by_link and os.path.samefile(one.path, other.path)
    except OSError:
        return False


def stored_locks(db: Database) -> list[Lease]:
    return [msgspec.json.decode(row, type=Lease) for (row,) in db.run("SELECT lock FROM locks")]


def store_locks(db: Database, locks: list[Lease]) -> None:
    with db.transaction():
        db.run("DELETE FROM locks")
        db.run_many("INSERT INTO locks VALUES (?, ?)", ((each.id, msgspec.json.encode(each)) for each in locks))
