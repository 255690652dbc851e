"""One agent's context window: what it has been told, and what is waiting to be told to it."""

import time
from collections import deque
from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from axiom_daemon.actor import Actor
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records.ids import derived_id
from axiom_daemon.records.reading import Stamp, stamp_of
from axiom_daemon.store.database import Database
from axiom_shims.location import Location

IDLE_SECONDS = 30 * 60
# Hosts cut a hook's context at 10,000 bytes.
_DELIVERY_BYTES = 9500
_MOST_WAITING = 100


class LastBriefing(Struct, frozen=True):
    at: str
    decisions: frozenset[str]
    """The keys of those that were shown."""
    conflicts: frozenset[str]
    soul: dict[str, str] = {}
    """A digest of each file."""


class Inbox:
    """A session's main agent, or one of its subagents."""

    def __init__(self) -> None:
        self.told: LastBriefing | None = None
        self.is_restored = False
        """Whether `told` takes in what an earlier daemon told it."""
        self.is_lapsed = self.is_catching_up = False
        self.is_writing = False
        """A call of its own that may change files has begun, and no hook has followed."""
        self.version: object = None
        """The state of the project when it last caught up."""
        self.owed_reviews: dict[str, DecisionRecord] = {}
        """By key, the decisions that it recorded and was asked to review."""
        self._outbox: deque[str] = deque(maxlen=_MOST_WAITING)
        self.unread_briefing = ""
        """Kept apart from other news, since a later briefing makes it needless."""
        self._said: set[str] = set()
        self.active_at = time.time()  # Not the monotonic clock, which stands still while a laptop sleeps.
        self._head: Stamp | None = None

    @property
    def is_briefed(self) -> bool:
        return self.told is not None and not self.is_lapsed

    def note_activity(self, location: Location) -> None:
        """A briefing lapses after a long pause, and when the checkout moves to another commit."""
        now = time.time()
        self.is_lapsed |= now - self.active_at > IDLE_SECONDS or (self.is_restored and self._head != head_of(location))
        self.active_at = now

    def remember(self, told: LastBriefing | None, location: Location) -> None:
        self.told, self.is_restored, self.is_lapsed, self._head = told, True, False, head_of(location)

    def knows(self, decisions: Iterable[str] = (), conflicts: Iterable[str] = ()) -> None:
        """It learnt of these from a tool's reply, so they are no news to it."""
        if self.told:
            self.told = replace(
                self.told,
                decisions=self.told.decisions.union(decisions),
                conflicts=self.told.conflicts.union(conflicts),
            )

    def knows_soul(self, name: str, text: str) -> None:
        if self.told:
            self.told = replace(self.told, soul=self.told.soul | digests({name: text}))

    def forget(self) -> None:
        """Its context was compacted or cleared."""
        self._said.clear()

    def send(self, text: str) -> None:
        if text:
            self._outbox.append(text)

    def has_heard(self, topic: str) -> bool:
        return topic in self._said

    def is_new(self, topic: str) -> bool:
        """True only the first time that it is asked about `topic`."""
        is_new = not self.has_heard(topic)
        self._said.add(topic)
        return is_new

    def take(self) -> str:
        """As much of what is waiting as one hook can carry."""
        taken = [self.unread_briefing] * bool(self.unread_briefing)
        self.unread_briefing = ""
        while self._outbox and (not taken or len("\n\n".join([*taken, self._outbox[0]]).encode()) <= _DELIVERY_BYTES):
            taken.append(self._outbox.popleft())
        return "\n\n".join(taken)


def digests(soul: dict[str, str]) -> dict[str, str]:
    return {name: derived_id(text) for name, text in soul.items()}


def head_of(location: Location) -> Stamp | None:
    return stamp_of(f"{location.git_dir}/logs/HEAD") if location.git_dir else None


def store_told(db: Database, actor: Actor, told: LastBriefing) -> None:
    db.run("INSERT OR REPLACE INTO told VALUES (?, ?, ?)", actor.session, actor.subagent, msgspec.json.encode(told))


def stored_told(db: Database, actor: Actor) -> LastBriefing | None:
    rows = db.run("SELECT told FROM told WHERE session = ? AND subagent = ?", actor.session, actor.subagent)
    return msgspec.json.decode(rows[0][0], type=LastBriefing) if rows else None
