"""A change to one file, whatever makes it: a tool call, a turn's work, a commit or a pull request."""

import contextlib
import hashlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple


class Version(NamedTuple):
    """A file at one moment."""

    path: str
    content: bytes
    exists: bool = True


def absent(path: str) -> Version:
    return Version(path, b"", exists=False)


class Change(NamedTuple):
    """Each content is read only when asked for."""

    path: str
    old_path: str
    """The same as `path`, unless git has seen the file renamed."""
    is_deleted: bool
    before: Callable[[], Version]
    """Empty if the file is new, or was too large to check."""
    after: Callable[[], bytes]
    """Raises OSError if the content cannot be read."""
    is_tracked: bool = True
    is_new: bool = False
    """Whether there was no file at `path`."""


def between(path: str, before: str | None, after: str | None) -> Change:
    """Return the change from one text to another. None stands for no file."""
    old = absent(path) if before is None else Version(path, before.encode(errors="replace"))
    read_after = partial((after or "").encode, errors="replace")
    return Change(path, path, after is None, lambda: old, read_after, is_new=before is None)


def content_hash(change: Change) -> str:
    """Return a short hash of what a change leaves in its file."""
    if change.is_deleted:
        return "deleted"
    with contextlib.suppress(OSError):
        return hashlib.sha256(change.after()).hexdigest()[:16]
    return "unreadable"
