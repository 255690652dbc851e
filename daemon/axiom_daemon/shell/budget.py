"""How much work one call may cost. Work is counted and never timed, so that load cannot change a verdict."""

from axiom_daemon.shell.command import TooComplex

# An everyday command takes about 10 steps, and a step up to 10 µs.
_MAX_STEPS = 100_000
# A text counts each time that it is read or made, so this is enough for a here-document of 2 MB.
_MAX_CHARACTERS = 16_000_000
# Each question starts a process.
_MAX_GIT_QUESTIONS = 200


class Budget:
    """The work that is left for one call. Each `spend_` method raises TooComplex if its kind of work has run out."""

    def __init__(self) -> None:
        self.steps = _MAX_STEPS
        self.characters = _MAX_CHARACTERS
        self._git_questions = _MAX_GIT_QUESTIONS

    def spend_steps(self, count: int = 1) -> None:
        """Count tokens read, nodes walked and words made."""
        self.steps -= count
        if self.steps < 0:
            raise TooComplex

    def spend_characters(self, count: int) -> None:
        self.characters -= count
        if self.characters < 0:
            raise TooComplex

    def spend_git_question(self) -> None:
        self._git_questions -= 1
        if self._git_questions < 0:
            raise TooComplex
