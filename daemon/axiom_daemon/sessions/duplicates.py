"""A host that runs another's hook file as well as its own delivers each event twice."""

import time
from collections.abc import Awaitable, Callable

import anyio

from axiom_daemon.sessions.events import SILENCE, Event, Response

# The host runs both hooks for one event before it goes on, and each has a deadline shorter than this.
_DUPLICATE_SECONDS = 20.0
_HOSTS_WITH_TWO_ROUTES = ("copilot", "cursor", "devin", "vscode", "gemini")


class _FirstDelivery:
    def __init__(self, route: str) -> None:
        self.route = route
        self.at = time.monotonic()
        self.response = SILENCE
        self.answered = anyio.Event()


class DuplicateHooks:
    """Used only on the event loop."""

    def __init__(self) -> None:
        self._recent: dict[int, _FirstDelivery] = {}

    async def handle_once(self, event: Event, handle: Callable[[], Awaitable[Response]]) -> Response:
        """Handle an event unless it is a duplicate. That gets only the verdict, since a host may heed its last hook alone."""
        if event.host not in _HOSTS_WITH_TWO_ROUTES:
            return await handle()
        self._forget_old()
        key = _key_of(event)
        first = self._recent.pop(key, None)
        if first and first.route != event.route:
            await first.answered.wait()
            if first.response.stop in ("deny", "ask"):
                return Response(stop=first.response.stop, reason=first.response.reason)
            return SILENCE

        first = _FirstDelivery(event.route)
        self._recent[key] = first
        try:
            first.response = await handle()
        finally:
            first.answered.set()
        return first.response

    def _forget_old(self) -> None:
        while self._recent:
            key, oldest = next(iter(self._recent.items()))
            if time.monotonic() - oldest.at <= _DUPLICATE_SECONDS:
                return
            del self._recent[key]


def _key_of(event: Event) -> int:
    tool = event.tool
    call = tool.use_id or tool.script or repr(tool.files or tool.arguments)
    prompt = event.text if event.moment == "prompt" else ""
    return hash((event.session, event.subagent, event.moment, tool.name, call, prompt))
