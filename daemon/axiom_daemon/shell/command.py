"""One command that a script would run, with its words expanded as far as they can be known.

What cannot be known stays in the text as a marker, so that `build/$name` is still known to lie under `build/`.
"""

import os

from msgspec import Struct

UNKNOWN = "\ue000"
DOWNLOADED = "\ue001"
"""Text fetched from the network."""
SOME = "\ue002"
"""A path component that stands for whatever a search finds under the folder before it."""
# These follow an UNKNOWN, and say what kind of text it stands for.
CREDENTIAL = "\ue007"
ENVIRONMENT = "\ue008"
PROCESSES = "\ue009"
"""The ids of processes that were chosen by name."""
FOR_TESTS = "\ue00a"
"""The value of a variable such as `TEST_DATABASE_URL`."""
_KINDS = CREDENTIAL + ENVIRONMENT + PROCESSES + FOR_TESTS
MARKERS = UNKNOWN + DOWNLOADED + SOME + _KINDS

_MARKERS_AS_ELLIPSES = str.maketrans(UNKNOWN + DOWNLOADED + SOME, "………", _KINDS)
# As many as bash's own integers have. `int` refuses a few thousand.
_MAX_DIGITS = 19


class Redirect(Struct, frozen=True):
    """A file that the shell opens for a command."""

    operator: str
    """`<`, `>` or `>>`."""
    path: str
    is_for_errors: bool = False
    """Whether it is for standard error, or a higher descriptor, and so takes none of the output."""


class Command(Struct, frozen=True, kw_only=True):
    """A simple command, with the state of the shell that runs it."""

    number: int
    """The command's index among all that the script would run."""
    words: tuple[str, ...]
    """Empty for a redirection that belongs to no single command."""
    program: str
    """The name in the first word, without its folder. Every rule asks for it."""
    cwd: str
    stdin: str | None = None
    output: str = UNKNOWN
    redirects: tuple[Redirect, ...] = ()
    branch: str | None = None
    """For git: the branch that an earlier command in the script switched to."""
    after: frozenset[int] = frozenset()
    """The numbers of the commands that must have succeeded for this one to run."""
    is_captured: bool = False
    """Whether the output only sets variables, as in `export $(cat .env)`, and is never shown."""
    is_cut_to_names: bool = False
    """Whether its pipeline shows only variables' names, as `cat .env | cut -d= -f1` does."""
    wrapper: int | None = None
    """The number of the command that runs this one, as `uv run` does, or that redirects the group which it is in."""
    is_in_background: bool = False
    after_failure_of: frozenset[int] = frozenset()
    """The numbers of the commands on the left of each `||` that this one is on the right of."""
    settings: tuple[str, ...] = ()
    """The `NAME=value` of each variable that the script gives it."""
    is_elsewhere: bool = False
    """Whether it runs in a container or on another machine. `cwd` is then where it was started from."""
    script_file: str = ""
    """The project's file that it was read from, if it is not in the call itself."""

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.words[1:]

    def path(self, word: str) -> str:
        """Return the absolute path that `word` names for this command."""
        return absolute(self.cwd, word)


def is_known(text: str) -> bool:
    """Say whether `text` is free of markers."""
    return UNKNOWN not in text and DOWNLOADED not in text and SOME not in text


def absolute(cwd: str, word: str) -> str:
    """Return the path that `word` names. The path starts with UNKNOWN, not a slash, if its beginning is not known."""
    path = word.replace(DOWNLOADED, UNKNOWN)
    if not path.startswith((UNKNOWN, "/")):
        path = f"{cwd}/{path}"
    if path.startswith("/"):
        return "/" + os.path.normpath(path).lstrip("/")
    return UNKNOWN + os.path.normpath(f"/{path}").removeprefix(f"/{UNKNOWN}")


def as_number(word: str) -> int | None:
    """Return the count or index that `word` spells, or None if it spells none."""
    if word.isdecimal() and len(word) <= _MAX_DIGITS:
        return int(word)
    return None


def for_display(text: str) -> str:
    """Return `text` for a message, with an ellipsis for each marker."""
    return text.translate(_MARKERS_AS_ELLIPSES)
