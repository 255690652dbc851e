"""Whether anyone is using the daemon."""

import contextlib
import time
from collections.abc import Iterator


class Traffic:
    def __init__(self) -> None:
        self.busy, self.last_at = 0, time.monotonic()

    @contextlib.contextmanager
    def counting(self, by: int = 1) -> Iterator[None]:
        """With -1, for the part of a request that only waits for news, and that nothing need wait for."""
        self.busy += by
        try:
            yield
        finally:
            self.busy, self.last_at = self.busy - by, time.monotonic()
