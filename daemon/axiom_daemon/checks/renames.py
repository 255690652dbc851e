"""Finding the deleted file that an untracked file was moved from, which git cannot tell until both are staged."""

import heapq
import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property

from axiom_daemon.checks.change import Version

_MOST_COMPARED = 50
# What git asks of a rename.
_LEAST_SIMILARITY = 0.5
_LAYOUT = b" \t\r'\";,"


class DeletedFiles:
    """The files that a change deletes. None is read until `moved_to` is called."""

    def __init__(self, readers: Mapping[str, Callable[[], Version]]) -> None:
        """`readers` has, by path, a function that returns the file as it was."""
        self._readers = readers

    def moved_to(self, path: str, content: bytes) -> Version | None:
        """Return the deleted file that is most like a new file, if it is enough like it."""
        if unchanged := self._path_by_hash.get(hash(content)):
            return self._readers[unchanged]()
        parts = _parts(path)
        likeliest = set(heapq.nlargest(_MOST_COMPARED, self._readers, key=lambda old: len(parts & _parts(old))))
        # Git gives files in batches, so they are read in its order.
        versions = (read() for old, read in self._readers.items() if old in likeliest)
        best = max(versions, key=lambda old: _similarity(old.content, content), default=None)
        if best and _similarity(best.content, content) >= _LEAST_SIMILARITY:
            return best
        return None

    @cached_property
    def _path_by_hash(self) -> dict[int, str]:
        return {hash(read().content): path for path, read in self._readers.items()}


def _parts(path: str) -> set[str]:
    """Return a path's folders, and its name with and without the extension."""
    name = os.path.basename(path)
    return {*path.split("/"), *os.path.splitext(name)}


def _similarity(one: bytes, other: bytes) -> float:
    """Return how much of the longer text lies in lines that both have, leaving aside spaces and quotes."""
    one = one.translate(None, _LAYOUT)
    other = other.translate(None, _LAYOUT)
    shared = Counter(one.splitlines(keepends=True)) & Counter(other.splitlines(keepends=True))
    shared_bytes = sum(len(line) * count for line, count in shared.items())
    return shared_bytes / max(len(one), len(other), 1)
