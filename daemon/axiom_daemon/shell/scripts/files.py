"""Reading the files that hold a project's scripts."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from axiom_daemon.records.reading import decode, is_inside, read_bytes
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import is_known

TASK = "TASK"
"""The setting that has the target or the recipe which a script is run for."""
MAX_BYTES = 256 << 10
_BYTES_A_STEP = 100


class ProjectFiles(NamedTuple):
    root: str
    written: Mapping[str, str]
    """What the call has written so far, by path."""
    budget: Budget

    def read(self, path: str, limit: int = MAX_BYTES) -> str:
        """Return a file's text, or nothing if it is missing, too large or outside the checkout. Raises TooComplex."""
        self.budget.spend_on_path(path)
        if path in self.written:
            return self.written[path]
        if (
            is_known(path)
            and "\0" not in path
            and is_inside(self.root, path)
            and is_inside(self.root, os.path.realpath(path))
        ):
            with contextlib.suppress(OSError):
                content = read_bytes(path, limit + 1)
                self.budget.spend_steps(len(content) // _BYTES_A_STEP)
                if len(content) <= limit:
                    return decode(content)
        return ""

    def nearest(self, folder: str, names: tuple[str, ...]) -> tuple[str, str]:
        """Return the path and the text of the first file of these names in a folder or above it."""
        for each in self._upwards(folder):
            for name in names:
                if text := self.read(f"{each}/{name}"):
                    return f"{each}/{name}", text
        return "", ""

    def _upwards(self, folder: str) -> Iterator[str]:
        while is_inside(self.root, folder) and folder != "/":
            yield folder
            folder = os.path.dirname(folder)
