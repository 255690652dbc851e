"""Looking at a checkout's other files, such as a `tsconfig.json`, while one file is being checked."""

import contextlib
import os
from collections.abc import Mapping
from functools import cached_property

from axiom_client.errors import AxiomError
from axiom_daemon.checks import disk, listing
from axiom_daemon.records.reading import decode
from axiom_shims.location import Location, find_repository


class FileLookup:
    """The files on disk, with the texts in `written` in their place. Paths are from the top of the checkout.

    It remembers what it has read, so make one for each run of the checks.
    """

    def __init__(self, root: str, written: Mapping[str, str] | None = None) -> None:
        self.root = root
        self.written = dict(written or {})
        self._texts: dict[str, str] = {}

    def text(self, path: str) -> str:
        """Return a file's text. One that is missing, large, unreadable or outside the checkout is empty."""
        if path in self.written:
            return self.written[path]
        if path not in self._texts:
            self._texts[path] = ""
            if _is_in_checkout(path):
                with contextlib.suppress(AxiomError):
                    self._texts[path] = decode(disk.content_of(self.root, path))
        return self._texts[path]

    def exists(self, path: str) -> bool:
        """Say whether there is a file or a folder at the path."""
        if any(f"{name}/".startswith(f"{path}/") for name in self.written):
            return True
        return _is_in_checkout(path) and os.path.exists(f"{self.root}/{path}")

    @cached_property
    def all_files(self) -> list[str]:
        """The files that git tracks or would track. Raises GitError."""
        location = find_repository(self.root) or Location(self.root, self.root)
        return list(dict.fromkeys([*self.written, *listing.list_files(location._replace(root=self.root))]))

    def names_in(self, folder: str) -> list[str]:
        """List the files and folders directly in a folder, which is empty for the top or ends in `/`."""
        names = {name.removeprefix(folder).partition("/")[0] for name in self.written if name.startswith(folder)}
        if _is_in_checkout(folder):
            with contextlib.suppress(OSError):
                names.update(os.listdir(f"{self.root}/{folder}"))
        return sorted(names)


def _is_in_checkout(path: str) -> bool:
    return "\0" not in path and ".." not in path.split("/")
