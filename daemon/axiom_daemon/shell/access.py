"""One thing that a call does to one file."""

from typing import Literal

from msgspec import Struct

from axiom_daemon.shell.command import UNKNOWN, Command


class Replacement(Struct, frozen=True):
    old: str
    new: str
    everywhere: bool = False


class Access(Struct, frozen=True):
    mode: Literal["read", "write", "delete"]
    path: str
    text: str = UNKNOWN
    """For a write, what it puts in the file. Parts of it may be unknown."""
    appends: bool = False
    replacements: tuple[Replacement, ...] = ()
    """For a write that changes only parts of the file."""
    source: str = ""
    """For a copy or a move, the file that it comes from."""
    is_recursive: bool = False
    is_shown: bool = True
    """False for a read whose content goes no further than the process itself."""
    command: Command | None = None
