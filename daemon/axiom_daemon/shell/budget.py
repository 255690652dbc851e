"""How much work one call may cost. Work is counted and never timed, so that load cannot change a verdict."""

from collections.abc import Iterator
from contextlib import contextmanager

# An everyday command takes about 20 steps, and a step about 10 µs.
_MAX_STEPS = 100_000
# A text counts each time that it is read or made, so this is enough for a here-document of 2 MB.
_MAX_CHARACTERS = 16_000_000
# Each question starts a process.
_MAX_GIT_QUESTIONS = 200
# Well inside Python's own limit, and far beyond any script that a person or an agent writes.
_MAX_DEPTH = 48


class TooComplex(Exception):
    """The script could not be followed to its end within the limits on work."""


class Budget:
    """The work that is left for one call. Each method raises TooComplex if its kind of work has run out.

    Work that can be far larger than its input is paid for before it is done.
    """

    def __init__(self) -> None:
        self.steps = _MAX_STEPS
        self.characters = _MAX_CHARACTERS
        self._git_questions = _MAX_GIT_QUESTIONS
        self._depth = 0

    def spend_steps(self, count: int = 1) -> None:
        """Count tokens read, nodes walked and words made."""
        self.steps -= count
        if self.steps < 0:
            raise TooComplex

    def spend_characters(self, count: int) -> None:
        self.characters -= count
        if self.characters < 0:
            raise TooComplex

    def spend_on_path(self, path: str) -> None:
        """Pay for looking a path up. Each folder above it is looked up too, so the cost grows with its length squared."""
        length = len(path)
        self.spend_steps(length // 8 + length * length // 1000)
        # A path may be compiled as a glob, which searches the rest of it from each `[`.
        self.spend_steps(path.count("[") * length // 100)

    def spend_git_question(self) -> None:
        self._git_questions -= 1
        if self._git_questions < 0:
            raise TooComplex

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Go one level deeper into the script."""
        if self._depth == _MAX_DEPTH:
            raise TooComplex
        self.spend_steps()
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
