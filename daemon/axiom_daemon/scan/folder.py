"""One folder of a checkout, with forgiving readers for the files in it."""

import contextlib
import json
import os
from collections.abc import Set
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks.disk import LARGE_FILE_BYTES, content_of
from axiom_daemon.checks.parser import pool
from axiom_daemon.records.reading import decode


class Folder(Struct, frozen=True):
    """A folder that is being scanned. All the folders of one scan share `problems` and `paths_read`."""

    root: str
    checkout_files: Set[str]
    path: str = ""
    """From the checkout's root, as are the paths in the two sets."""
    problems: list[Problem] = []
    paths_read: set[str] = set()

    def at(self, path: str) -> "Folder":
        """Return another folder of the same scan, by its path from the checkout's root."""
        return replace(self, path=path)

    def has(self, *names: str) -> bool:
        """Tell whether the folder has any of these files."""
        return any(self._path_of(name) in self.checkout_files for name in names)

    def has_here_or_above(self, *names: str) -> bool:
        """Tell whether the folder, or one above it in the checkout, has any of these files."""
        if self.has(*names):
            return True
        if not self.path:
            return False
        parent = self.at(self.path.rpartition("/")[0])
        return parent.has_here_or_above(*names)

    def read_text(self, name: str) -> str:
        """Return a file's text, or "" if the folder has no such file."""
        if not self.has(name):
            return ""
        path = self._path_of(name)
        self.paths_read.add(path)
        with contextlib.suppress(OSError):  # Reading it says what is wrong.
            if os.path.getsize(f"{self.root}/{path}") > LARGE_FILE_BYTES:
                self.report(name, None, f"it is over {LARGE_FILE_BYTES >> 20} MB")
        text = decode(content_of(self.root, path))
        return text.replace("\r\n", "\n")

    def read_table(self, name: str) -> dict[str, Any]:
        """Parse a TOML file, or JSON with comments. A file that does not parse is reported, and counts as empty."""
        text = self.read_text(name)
        if not text:
            return {}
        try:
            ((mistake, line, strict_json),) = pool.run("tables.table", (name, text), pool.CpuBudget())
            parsed = json.loads(strict_json)
        except (pool.ParseFailed, RecursionError) as failure:
            self.report(name, None, str(failure))
            return {}
        if mistake:
            self.report(name, line, f"it does not parse ({mistake})")
        return parsed if isinstance(parsed, dict) else {}

    def report(self, name: str, line: int | None, cause: str) -> None:
        """Note, once, why a file or subfolder was not scanned."""
        problem = Problem(self._path_of(name), line, f"{cause}, so it was not scanned.")
        if problem not in self.problems:
            self.problems.append(problem)

    def _path_of(self, name: str) -> str:
        return f"{self.path}/{name}" if self.path else name
