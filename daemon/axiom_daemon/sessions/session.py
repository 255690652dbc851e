"""What the daemon holds in memory of one session."""

import time
from collections import defaultdict

from axiom_client.protocol.sessions import Handoff
from axiom_client.text import one_line
from axiom_daemon import clock
from axiom_daemon.guard.reflexes import History
from axiom_daemon.sessions.events import NO_HOOKS
from axiom_daemon.sessions.inbox import Inbox
from axiom_daemon.sessions.process import HostProcess
from axiom_shims.location import Location


class Session:
    def __init__(self, session_id: str, host: str, location: Location) -> None:
        self.id, self.host = session_id, host
        self.location = location
        """The checkout where it last worked."""
        self.abilities, self.process, self.parent_pid = NO_HOOKS, HostProcess(), 0
        self.started_ns, self.active_at = time.time_ns(), time.time()
        self.has_acted = self.is_reminded = self.is_restored = False
        self.handoff = Handoff(session=session_id, host=host, root=location.root, started=clock.now())
        self.transcript = ""
        self.is_halted = False
        """A person ended it from outside its host."""
        self.may_have_news, self.is_in_turn = True, False
        self.news_read: dict[str, int] = {}
        """By project, the last audit event that it has been told of. Under "" is where it stood when this daemon met it."""
        self.tolerated: set[str] = set()
        """The bans that it was warned of, or that a person let it break."""
        self.history = History()
        self.own_decisions: set[str] = set()
        """The paths of the decision files that it wrote."""
        self._audiences: defaultdict[str, Inbox] = defaultdict(Inbox)

    @property
    def task(self) -> str:
        return one_line(self.handoff.last_request or self.handoff.task, 160)

    @property
    def is_writing(self) -> bool:
        return any(each.is_writing for each in list(self._audiences.values()))

    def note_activity(self, subagent: str) -> None:
        self.active_at = time.time()
        self.audience(subagent).note_activity(self.location)

    def reopen(self) -> None:
        """A person has spoken to it again."""
        if self.is_halted:
            self.is_halted = self.is_restored = False

    def subagents_active_within(self, seconds: float) -> set[str]:
        return {name for name, each in self._audiences.items() if name and time.time() - each.active_at < seconds}

    def dismiss(self, subagent: str) -> None:
        if subagent:
            self._audiences.pop(subagent, None)

    def audience(self, subagent: str) -> Inbox:
        return self._audiences[subagent]
