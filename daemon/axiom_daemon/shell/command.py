"""One command that a script would run, with its words expanded as far as they can be known.

What cannot be known stays in the text as a marker, so that `build/$name` is still known to lie under `build/`.
"""

import os
import time

from msgspec import Struct

UNKNOWN = "\ue000"
DOWNLOADED = "\ue001"
"""Text fetched from the network."""
SOME = "\ue002"
"""A path component that stands for whatever a search finds under the folder before it."""
MARKERS = UNKNOWN + DOWNLOADED + SOME


class TooComplex(Exception):
    """The script could not be followed to its end within the limits on work."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def has_passed(self) -> bool:
        return time.monotonic() > self._end

    def check(self) -> None:
        if self.has_passed:
            raise TooComplex


class Redirect(Struct, frozen=True):
    operator: str
    """`<`, `>` or `>>`."""
    path: str


class Command(Struct, frozen=True, kw_only=True):
    number: int
    words: tuple[str, ...]
    """Empty for a redirection that belongs to no single command."""
    cwd: str
    stdin: str | None = None
    output: str = UNKNOWN
    redirects: tuple[Redirect, ...] = ()
    branch: str | None = None
    """For git: the branch that an earlier command in the script switched to."""
    after: frozenset[int] = frozenset()
    """The numbers of the commands that must have succeeded for this one to run."""
    is_captured: bool = False
    """Its output only sets variables, as in `export $(cat .env)`, and is never shown."""

    @property
    def program(self) -> str:
        return program_of(self.words)

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.words[1:]

    def path(self, word: str) -> str:
        return absolute(self.cwd, word)


def program_of(words: tuple[str, ...]) -> str:
    return words[0].rpartition("/")[2] if words else ""


def is_known(text: str) -> bool:
    return UNKNOWN not in text and DOWNLOADED not in text and SOME not in text


def absolute(cwd: str, word: str) -> str:
    """The path that `word` names. It starts with UNKNOWN, not a slash, if even its beginning is not known."""
    path = word.replace(DOWNLOADED, UNKNOWN)
    path = path if path.startswith((UNKNOWN, "/")) else f"{cwd}/{path}"
    if path.startswith("/"):
        return "/" + os.path.normpath(path).lstrip("/")
    return UNKNOWN + os.path.normpath(f"/{path}").removeprefix(f"/{UNKNOWN}")


def shown(text: str) -> str:
    return text.translate({ord(marker): "…" for marker in MARKERS})
