"""Reading a repository's file, which may be anything: huge, a pipe, or a link to somewhere private."""

import os
import re
import stat
import tomllib
from pathlib import Path
from typing import Any

from axiom_client.errors import UsageError

# A long architecture decision record is about 20 KB.
MAX_RECORD_BYTES = 256 << 10
_MAX_FILE_BYTES = 8 << 20

Stamp = tuple[int, int, int, int]


class Unreadable(Exception):
    """A file cannot be used. The message names the cause and the next step."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def stamp_of(path: str | Path) -> Stamp | None:
    """Something that changes whenever the file does, or None if there is no file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def is_inside(root: str, path: str) -> bool:
    """Whether `path` is `root` or lies under it. Both are absolute and normalised."""
    return path == root or path.startswith(root.rstrip("/") + "/")


def read_text(root: str, path: str, limit: int = MAX_RECORD_BYTES) -> str:
    """The text of a regular file inside the checkout `root`, with Unix line ends. Raises Unreadable."""
    if not is_inside(root, os.path.realpath(path)):
        raise Unreadable("a symbolic link leads out of the checkout. Replace it with the file itself.")
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("this is not a regular file. Remove it.")
        if status.st_size > limit:
            raise Unreadable(f"the file is over the limit of {limit >> 10:,} KB. Shorten it.")
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        where = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable("the text is not UTF-8. Save the file as UTF-8.", where) from error
    except OSError as error:
        raise Unreadable(f"{error.strerror}. Check the file and its permissions.") from error
    if line := merge_marker_line(text):
        raise Unreadable("git's merge conflict markers are still in the file. Finish the merge.", line)
    return text


def current_text(path: str) -> str | None:
    """Any file, for a look at it. Empty if there is no such file, and None if there is one that cannot be read."""
    if not os.path.lexists(path):
        return ""
    try:
        is_readable = os.path.isfile(path) and os.path.getsize(path) <= _MAX_FILE_BYTES
        return Path(path).read_text(encoding="utf-8-sig", errors="replace") if is_readable else None
    except OSError:
        return None


def merge_marker_line(text: str) -> int:
    """The line where an unfinished merge starts, outside any code block, or 0."""
    opened, is_fenced = 0, False
    for number, line in enumerate(text.split("\n") if ">>>>>>>" in text else (), start=1):
        is_fenced ^= line.startswith("```")
        if line.startswith("<<<<<<<") and not is_fenced:
            opened = opened or number
        elif line.startswith(">>>>>>>") and opened:
            return opened
    return 0


def check_storable(encoded: bytes, prose: str) -> None:
    """Raise UsageError for a request that would make a file which could not be read back."""
    if len(encoded) > MAX_RECORD_BYTES // 2:  # Leaves room for the fields that the daemon adds, and for quoting.
        raise UsageError(f"It is over the limit of {MAX_RECORD_BYTES >> 11} KB. Shorten it, or link to a document.")
    if merge_marker_line(prose):
        raise UsageError("The text holds git's merge conflict markers. Put them in a ``` block, or leave them out.")


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise Unreadable(f"this is not valid TOML: {error}. Mend it.", int(line[1]) if line else None) from error
