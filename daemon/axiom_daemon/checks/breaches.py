"""A place where a command or a file breaks a check."""

from typing import NamedTuple

from axiom_client.protocol.enforcement import Violation
from axiom_client.text import one_line
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.uses import Use

_VERBS = {"import": "Importing", "path": "Using", "manifest": "Depending on", "install": "Installing"}


class Breach(NamedTuple):
    check: CodeCheck
    path: str
    """The file, relative to the checkout, or the command."""
    line: int
    what: str
    is_counted: bool = True
    """False where a second such breach in the same file adds no dependency."""

    def __str__(self) -> str:
        check = self.check
        sentence = f"{self.what} breaks the {check.enforcement} decision {check.decision} “{check.title_with_scope}”."
        if check.why:
            return f"{sentence} Why not: {check.why}"
        return sentence

    def violation(self) -> Violation:
        """Return the breach in the form that clients are sent."""
        check = self.check
        return Violation(
            check.decision,
            self.path,
            self.line,
            check.title,
            check.enforcement,
            self.what,
            str(self),
            check.paths,
            check.exceptions,
        )


def describe(use: Use) -> str:
    """Say what a use does, as in "Importing joi"."""
    return f"{_VERBS[use.how]} {one_line(use.name, 100)}"
