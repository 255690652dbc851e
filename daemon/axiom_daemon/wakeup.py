"""Waking a background task."""

import asyncio

import anyio


class Wakeup:
    """Any thread may `set` it. Several sets before the task looks count as one, and none is lost."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._event = anyio.Event()

    def set(self) -> None:
        # anyio's own way into the loop blocks the calling thread until the loop has run the call.
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(lambda: self._event.set())  # noqa: PLW0108 - the event is replaced

    async def wait(self, seconds: float | None = None) -> bool:
        """Wait until it is set or `seconds` have passed, clear it, and return whether it was set."""
        with anyio.move_on_after(seconds):
            await self._event.wait()
        was_set, self._event = self._event.is_set(), anyio.Event()
        return was_set
