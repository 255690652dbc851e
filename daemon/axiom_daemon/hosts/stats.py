"""When each host's hook last fired, and how long the daemon takes over a pre-tool answer."""

import time
from collections import deque

from axiom_client.protocol.daemon import HookTimes, HostInfo
from axiom_client.protocol.hosts import TITLES
from axiom_daemon import clock
from axiom_daemon.hosts import installed

_TIMES_KEPT = 10_000
_SAVE_SECONDS = 60


class HookStats:
    """Used only on the event loop."""

    def __init__(self, last_fired: dict[str, str]) -> None:
        self.last_fired = last_fired
        self.pre_tool_seconds: deque[float] = deque(maxlen=_TIMES_KEPT)
        self._saved_at: dict[str, float] = {}

    def record_hook(self, host: str) -> None:
        self.last_fired[host] = clock.now()

    def is_save_due(self, host: str) -> bool:
        return host not in self._saved_at or time.monotonic() - self._saved_at[host] > _SAVE_SECONDS

    def mark_saved(self, host: str) -> None:
        self._saved_at[host] = time.monotonic()

    def hosts(self) -> list[HostInfo]:
        """Return the hosts that `init` set up, and any other that has run their hooks."""
        known = installed.current().hosts | self.last_fired.keys()
        return [HostInfo(name, self.last_fired.get(name)) for name in TITLES if name in known]

    def times(self) -> HookTimes | None:
        """Return the median and the 99th percentile of the recent pre-tool answers."""
        ordered = sorted(self.pre_tool_seconds)
        if not ordered:
            return None

        def milliseconds_at(share: float) -> float:
            return round(ordered[int(len(ordered) * share)] * 1000, 2)

        return HookTimes(len(ordered), milliseconds_at(0.5), milliseconds_at(0.99))
