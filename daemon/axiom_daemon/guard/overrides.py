"""What a person has told the guard: to let one call through, or to stop a session. Both outlast the daemon."""

import time
from collections.abc import Iterable

from msgspec import Struct

from axiom_daemon.state_files import StateFile
from axiom_shims.home import ENDED_SESSIONS

ALLOWANCE_SECONDS = 15 * 60
# A session that nobody has prompted again for this long is over.
_SESSION_SECONDS = 90 * 24 * 3600


class Allowances(StateFile[dict[str, float]]):
    """By code, until when a stopped call may go through once."""

    def __init__(self) -> None:
        super().__init__("allowances.json", dict[str, float], {})

    def has(self, code: str) -> bool:
        return self.read().get(code, 0) > time.time()

    def grant(self, code: str) -> None:
        now = time.time()

        def with_code(allowances: dict[str, float]) -> dict[str, float]:
            unexpired = {other: until for other, until in allowances.items() if until > now}
            return unexpired | {code: now + ALLOWANCE_SECONDS}

        self.update(with_code)

    def use(self, code: str) -> bool:
        """Use up the allowance for a call, and say whether there was one."""
        if not self.has(code):
            return False
        return self.update(lambda allowances: {other: until for other, until in allowances.items() if other != code})


class _Ended(Struct, frozen=True):
    session: str
    at: float


class EndedSessions(StateFile[dict[str, _Ended]]):
    """The sessions that a person has ended, by their ids and by those of subagents that a host names as sessions."""

    def __init__(self) -> None:
        super().__init__(ENDED_SESSIONS, dict[str, _Ended], {})

    def has(self, session: str) -> bool:
        return session in self.read()

    def add(self, session: str, subagents: Iterable[str]) -> None:
        now = time.time()
        added = dict.fromkeys((session, *subagents), _Ended(session, now))

        def with_session(ended: dict[str, _Ended]) -> dict[str, _Ended]:
            return {name: entry for name, entry in ended.items() if now - entry.at < _SESSION_SECONDS} | added

        self.update(with_session)

    def reopen(self, session: str) -> bool:
        """Let an ended session use tools again, and say whether it had been ended."""
        return self.update(lambda ended: {name: entry for name, entry in ended.items() if entry.session != session})
