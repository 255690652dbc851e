"""Whether a test or a `case` pattern holds, where that can be told without running anything."""

import fnmatch
import os
from collections.abc import Callable, Sequence

from axiom_daemon.shell.command import Command, absolute, is_known

_FILE_TESTS: dict[str, Callable[[str], bool]] = {
    "-e": os.path.exists,
    "-f": os.path.isfile,
    "-d": os.path.isdir,
    "-r": os.path.exists,
    "-x": os.path.exists,
}
_QUESTIONS = ("grep", "read", "getopts", "cmp", "diff")
_BRACKETS = ("[", "]", "[[", "]]")
_MAX_CHARACTERS = 1000


def holds(tokens: Sequence[str], cwd: str) -> bool | None:
    """Return the result of a test of one file or of one or two strings, or None for any other."""
    words = [token for token in tokens if token not in _BRACKETS]
    if not all(is_known(word) and len(word) < _MAX_CHARACTERS for word in words):
        return None
    match words:
        case ["!", *rest] if rest and rest[0] != "!":
            return negated(holds(rest, cwd))
        case ["-z", text]:
            return not text
        case ["-n", text] | [text]:
            return bool(text)
        case [operator, path] if operator in _FILE_TESTS and is_known(cwd):
            return _FILE_TESTS[operator](absolute(cwd, path)) or None  # The script may have made it by then.
        case [text, "=" | "==" | "-eq", pattern]:
            return fnmatch.fnmatchcase(text, pattern)
        case [text, "!=" | "-ne", pattern]:
            return not fnmatch.fnmatchcase(text, pattern)
    return None


def result_of(command: Command) -> bool | None:
    """Say whether a command of a project's script is taken to succeed, or return None if that is what the script asks."""
    if not command.script_file:
        return True
    if command.program in ("test", "["):
        return holds(command.arguments, command.cwd)
    return None if command.program in _QUESTIONS else command.program != "false"


def negated(result: bool | None) -> bool | None:
    return None if result is None else not result
