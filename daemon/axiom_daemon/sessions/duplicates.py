"""A host that runs another's hook file as well as its own delivers each event twice. The second is an echo."""

import time
from collections.abc import Awaitable, Callable

import anyio

from axiom_daemon.sessions.events import SILENCE, Event, Response

# The host runs both hooks for one event before it goes on, and each has a deadline shorter than this.
_ECHO_SECONDS = 15.0
_BORROWERS = ("copilot", "cursor", "devin", "vscode", "gemini")


class _Original:
    def __init__(self, route: str) -> None:
        self.route, self.at = route, time.monotonic()
        self.response, self.answered = SILENCE, anyio.Event()


class DuplicateHooks:
    """Used only on the event loop."""

    def __init__(self) -> None:
        self._recent: dict[int, _Original] = {}

    async def once(self, event: Event, handle: Callable[[], Awaitable[Response]]) -> Response:
        """An echo is not handled again. It repeats only a verdict, since a host may heed just the last hook's."""
        if event.host not in _BORROWERS:
            return await handle()
        tool, now = event.tool, time.monotonic()
        call = (tool.name, tool.use_id or tool.script or repr(tool.files or tool.arguments))
        key = hash((event.session, event.subagent, event.moment, call, event.text if event.moment == "prompt" else ""))
        while self._recent and now - self._recent[oldest := next(iter(self._recent))].at > _ECHO_SECONDS:
            del self._recent[oldest]
        original = self._recent.pop(key, None)
        if original and original.route != event.route:
            await original.answered.wait()
            stop = original.response.stop
            return Response(stop=stop, reason=original.response.reason) if stop in ("deny", "ask") else SILENCE
        original = self._recent[key] = _Original(event.route)
        try:
            original.response = await handle()
        finally:
            original.answered.set()
        return original.response
