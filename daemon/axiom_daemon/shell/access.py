"""One thing that a call does to one file."""

import glob
import os
from itertools import islice
from typing import Literal

from msgspec import Struct

from axiom_daemon.shell.command import UNKNOWN, Command
from axiom_shims.spelling import real_path


class Replacement(Struct, frozen=True):
    """An edit that puts `new` in the place of `old`."""

    old: str
    new: str
    everywhere: bool = False


class Access(Struct, frozen=True):
    """A read, write or delete of one path."""

    mode: Literal["read", "write", "delete"]
    path: str
    text: str = UNKNOWN
    """For a write, the text that goes into the file. Parts of the text may be unknown."""
    appends: bool = False
    replacements: tuple[Replacement, ...] = ()
    """For a write that changes only parts of the file."""
    source: str = ""
    """For a copy or a move, the file that the text comes from."""
    is_recursive: bool = False
    is_shown: bool = True
    """False for a read whose content goes no further than the process itself."""
    command: Command | None = None
    """None if a tool other than the shell makes the access."""

    def expanded(self, most: int) -> list[str]:
        """Return up to `most` of the paths that the shell would put in the place of a glob, or nothing for any other path."""
        if self.command is None or not glob.has_magic(self.path) or os.path.lexists(self.path):
            return []
        if self.source:  # The glob in a copy's target is its source's, and says nothing of the files that are there.
            return []
        return sorted(real_path(path) for path in islice(glob.iglob(self.path), most))
