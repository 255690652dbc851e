"""What the daemon holds in memory of one session."""

import time
from collections import defaultdict
from typing import NamedTuple

import anyio

from axiom_client.protocol.sessions import Handoff
from axiom_client.text import one_line
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.enforcement.open_breaches import Mark
from axiom_daemon.enforcement.tampering import Baseline, FinishedCall
from axiom_daemon.git.moves import Position
from axiom_daemon.guard import shell_calls
from axiom_daemon.guard.reflexes import SuccessHistory
from axiom_daemon.guard.shell_calls import ShellCall
from axiom_daemon.sessions.events import NO_HOOKS
from axiom_daemon.sessions.inbox import Inbox
from axiom_daemon.sessions.process import HostProcess
from axiom_daemon.stamps import Stamp
from axiom_shims.location import Location

# Enough for the calls that run at once, and for those that left something running in the background.
_CALLS_KEPT = 20


class LastStop(NamedTuple):
    call_key: str
    only_asked: bool


class Session:
    """Used only on the event loop."""

    def __init__(self, session_id: str, host: str, location: Location) -> None:
        self.id = session_id
        self.host = host
        self.location = location
        """The checkout where it last worked."""
        self.abilities = NO_HOOKS
        self.process = HostProcess()
        self.parent_pid = 0
        """The parent of its hooks' processes; zero if no hook of its has fired."""
        self.transcript = ""
        self.active_at = time.time()
        self.is_in_turn = False
        self.has_only_read: bool | None = None
        """Whether none of its finished calls could change a file. None until a hook has reported one."""
        self.has_acted = False
        """Whether it may have changed files in this turn."""
        self.lists_slowly = False
        """Whether git was slow to list its checkout's changes, the last time."""
        self.turn_mark: Mark | None = None
        """When, in this turn, it first made a call that may have changed the checkout where it now works."""
        self.ranked_files: dict[str, Stamp | None] = {}
        """By full path, the files of this turn that decisions have been ranked for, as they were then."""
        self.ranking = anyio.Lock(fast_acquire=True)
        self.was_reminded_to_record = False

        self.is_restored = False
        """Whether it has taken up what the database holds of it."""
        self.is_stored_as_running = False
        self.handoff = Handoff(session=session_id, host=host, root=location.root, started=clock.now())
        self.knows_head = False
        """Whether the handoff names the commit from which the session's own commits are counted."""
        self.reading_git = anyio.Lock(fast_acquire=True)

        self.may_have_news = True
        self.news_start = 0
        """The number of the last audit event that it was owed no news of when this daemon met it."""
        self.news_read: dict[str, int] = {}
        """By project, the number of the last audit event that it has been sent news of."""
        self.judge_topics: set[str] = set()
        """The topics of the judge's notes that have been put in its inbox."""
        self.undelivered_notices: list[str] = []

        self.warned_of: set[tuple[str, str]] = set()
        """The decision and check of each advisory breach that it was warned of."""
        self.last_stops: dict[str, LastStop] = {}
        """By subagent, the stop whose sequel has yet to be audited."""
        self.may_call_axiom_once = False
        """Whether a person has allowed one call to Axiom's tools, although they had ended the session."""
        self.history = SuccessHistory()
        self.shell_calls: list[ShellCall] = []
        self.stored_baseline: Baseline | None = None
        """The baseline that this daemon last wrote to the session's file."""
        self.background_call: tuple[FinishedCall, Baseline] | None = None
        """A call of this turn that left a script running which may change the records."""
        self.idle_since: float | None = None
        """When its last call ended; None while a call may be running, and once a prompt has looked at what came after."""
        self.running_calls: set[str] = set()
        """The keys of this turn's calls that may change files, and whose end no hook has reported."""
        self._baselines: dict[str, Baseline] = {}
        self._inboxes: defaultdict[str, Inbox] = defaultdict(Inbox)

    @property
    def task(self) -> str:
        return one_line(self.handoff.last_request or self.handoff.task, 160)

    @property
    def is_writing(self) -> bool:
        return any(inbox.is_writing for inbox in self._inboxes.values())

    def inbox(self, subagent: str = "") -> Inbox:
        """Return a subagent's inbox, or by default the main agent's."""
        return self._inboxes[subagent]

    def note_activity(self, subagent: str) -> None:
        self.active_at = time.time()
        self.inbox(subagent).note_activity(self.location)

    def subagents_active_within(self, seconds: float) -> set[str]:
        earliest = time.time() - seconds
        return {name for name, inbox in self._inboxes.items() if name and inbox.active_at > earliest}

    def dismiss(self, subagent: str) -> None:
        """Forget a subagent that has finished."""
        if subagent:
            self._inboxes.pop(subagent, None)

    def forget_turn(self) -> None:
        self.turn_mark = None
        self.ranked_files = {}

    def move_to(self, location: Location) -> None:
        """Note the checkout where the session now works."""
        if location.root != self.location.root:
            self.forget_turn()
        self.location = location

    def begin_call(self, key: str, baseline: Baseline | None, shell_call: ShellCall | None) -> None:
        """Note a call that the guard has let through, and that may change files."""
        self._baselines.pop(key, None)
        if baseline:
            self.has_only_read = False
            self._baselines[key] = baseline
            self.running_calls.add(key)
            self.idle_since = None
            position = baseline.positions.get(self.location.root, Position())
            self.turn_mark = self.turn_mark or Mark(baseline.file_time, position)
        if len(self._baselines) > _CALLS_KEPT:
            del self._baselines[next(iter(self._baselines))]
        if shell_call:
            self.shell_calls = [*self.shell_calls, shell_call][-_CALLS_KEPT:]

    def finish_call(self, actor: Actor, key: str) -> Baseline | None:
        """Note that a call has finished, and return how the records stood before it."""
        self.shell_calls = shell_calls.finished(self.shell_calls, actor, key)
        self.running_calls.discard(key)
        if not self.running_calls:
            self.idle_since = time.time()
        return self._baselines.pop(key, None)
