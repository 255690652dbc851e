"""When each host's hook last fired, and how long the daemon takes over a pre-tool answer."""

from collections import deque

from axiom_client.protocol.daemon import HookTimes, HostInfo
from axiom_client.protocol.hosts import TITLES
from axiom_daemon import clock
from axiom_daemon.hosts import installed
from axiom_daemon.store.database import Database

_TIMES_KEPT = 10_000
_MINUTE = slice(len("2000-01-01T00:00"))


class HookStats:
    def __init__(self, db: Database) -> None:
        self._fired: dict[str, str] = dict(db.run("SELECT name, last_fired FROM hosts"))
        self.pre_tool_seconds: deque[float] = deque(maxlen=_TIMES_KEPT)

    def beat(self, host: str) -> bool:
        """True when it is worth storing, which is once a minute."""
        before, self._fired[host] = self._fired.get(host, ""), clock.now()
        return before[_MINUTE] != self._fired[host][_MINUTE]

    def store(self, db: Database) -> None:
        db.run_many("INSERT OR REPLACE INTO hosts VALUES (?, ?)", list(self._fired.items()))

    def hosts(self) -> list[HostInfo]:
        """Those that `init` set up, and any other that has run their hooks."""
        known = installed.current().hosts | self._fired.keys()
        return [HostInfo(name, self._fired.get(name)) for name in TITLES if name in known]

    def times(self) -> HookTimes | None:
        ordered = sorted(self.pre_tool_seconds.copy())
        if not ordered:
            return None
        return HookTimes(len(ordered), *(round(ordered[int(len(ordered) * share)] * 1000, 2) for share in (0.5, 0.99)))
