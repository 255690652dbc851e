"""Reading rule files from a checkout on disk, without git."""

import os
from typing import NamedTuple

from axiom_daemon.records.reading import decode, is_inside, read_bytes

MAX_BYTES = 512 << 10
"""The limit on a rule file. Hosts load a small part of that."""


class FilesOnDisk(NamedTuple):
    root: str
    """A real path."""

    def follow_links(self, path: str) -> str | None:
        """Return a file's real path from the top, or None if there is no such file inside the checkout."""
        real = os.path.realpath(os.path.join(self.root, path))
        if not is_inside(self.root, real) or not os.path.isfile(real):
            return None
        return os.path.relpath(real, self.root)

    def read(self, path: str) -> str | None:
        """Return a file's text, or None if it is missing, outside the checkout, unreadable or over the limit."""
        real = self.follow_links(path)
        if real is None:
            return None
        try:
            content = read_bytes(f"{self.root}/{real}", MAX_BYTES + 1)
        except OSError:
            return None
        return decode(content) if len(content) <= MAX_BYTES else None

    def files_in(self, folder: str, suffix: str) -> list[str]:
        """List the files at any depth under a folder whose names end in `suffix`."""
        if not is_inside(self.root, os.path.realpath(f"{self.root}/{folder}")):
            return []
        found = []
        for parent, _, names in os.walk(f"{self.root}/{folder}"):
            found += [os.path.relpath(f"{parent}/{name}", self.root) for name in names if name.endswith(suffix)]
        return sorted(found)
