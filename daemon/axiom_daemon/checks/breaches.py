"""A place where a command, a file or a commit breaks a check."""

from typing import NamedTuple

from axiom_client.protocol.enforcement import Violation
from axiom_client.text import one_line
from axiom_client.titles import scoped_title, with_pack
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.uses import Use

_VERBS = {"import": "Importing", "path": "Using", "manifest": "Depending on", "install": "Installing"}
_LISTED_BYTES = 480
_SCOPE_BYTES = 60
_SHORTEST_PART_BYTES = 30


class Breach(NamedTuple):
    check: Check
    path: str
    """The file, relative to the checkout; or, with no line, the command or the commit."""
    line: int
    what: str
    is_counted: bool = True
    """False where a second such breach in the same file adds nothing, as with a dependency."""
    advice: str = ""
    """What to do about it, beyond the check's own message."""

    def __str__(self) -> str:
        check = self.check
        return self._sentences(self.what, check.title_with_scope, check.why, check.message)

    def with_place(self) -> str:
        """Word the breach after its file and line, if it has any."""
        text = self.cut_to(_LISTED_BYTES)
        return f"{self.path}:{self.line}: {text}" if self.line else text

    def cut_to(self, max_bytes: int) -> str:
        """Word the breach in about so many bytes, by shortening its longest parts."""
        check = self.check
        if len(str(self).encode()) <= max_bytes:
            return str(self)
        title = scoped_title(check.title, check.paths, scope_bytes=_SCOPE_BYTES, exceptions=check.exceptions)
        scope = title.removeprefix(one_line(check.title))
        room = max_bytes - len(self._sentences("", scope, "…", "…").encode())
        what, title, why, message = _shortened([self.what, check.title, check.why, check.message], room)
        if what.count("`") % 2:
            what += "`"
        return self._sentences(what, title + scope, why, message)

    def _sentences(self, what: str, title: str, why: str, message: str) -> str:
        check = self.check
        strength = f"{check.enforcement} personal" if check.is_personal else check.enforcement
        named = with_pack(f"{check.decision} “{title}”", check.from_pack)
        opening = f"{what} breaks the {strength} decision {named}."
        return " ".join(filter(None, (opening, why, message, self.advice)))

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
            check.id,
        )


def _shortened(parts: list[str], room: int) -> list[str]:
    """Cut the longest of the parts to one length, so that all fit in `room` bytes."""
    sizes = sorted(len(part.encode()) for part in parts)
    for index, size in enumerate(sizes):
        share = room // (len(sizes) - index)
        if size > share:
            return [one_line(part, max(share, _SHORTEST_PART_BYTES)) for part in parts]
        room -= size
    return parts


def describe(use: Use) -> str:
    """Say what a use does, as in "Importing joi"."""
    return f"{_VERBS[use.how]} {one_line(use.name, 100)}"
