"""Reading a repository's file, which may be anything: huge, a pipe, or a link to somewhere private."""

import codecs
import errno
import os
import re
import stat
import tomllib
from typing import Any

from axiom_client.errors import UsageError
from axiom_shims.spelling import has_link

# A long architecture decision record is about 20 KB.
MAX_RECORD_BYTES = 256 << 10
_MAX_FILE_BYTES = 8 << 20
# tomllib takes quadratic time and memory in the number of parts of a dotted key.
_MAX_KEY_PARTS = 100
_KEY_PART = r"""(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
_BEFORE_KEY = r"(?:^[ \t\[]*|[{,][ \t]*)"
_OVERLONG_KEY = re.compile(rf"(?m){_BEFORE_KEY}(?:{_KEY_PART}[ \t]*\.[ \t]*){{{_MAX_KEY_PARTS}}}")


# UTF-32's little-endian mark starts with UTF-16's.
_WIDE_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
WIDE_MARKS = tuple(_WIDE_ENCODINGS)
"""The byte-order marks of UTF-16 and UTF-32."""


class Unreadable(Exception):
    """A file cannot be used. The message names the cause and the next step."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class NotRegularFile(OSError):
    """The path is a pipe, a socket or a device, whose reading might never end."""


def is_inside(root: str, path: str) -> bool:
    """Tell whether `path` is `root` or lies under it. Both are absolute and normalised."""
    return path == root or path.startswith(root.rstrip("/") + "/")


def relative_to(root: str, path: str) -> str:
    """Return `os.path.relpath`, quickly for a path under `root`. Both are absolute, and `root` is normalised."""
    path = os.path.normpath(path)
    if path.startswith(f"{root}/"):
        return path[len(root) + 1 :]
    return os.path.relpath(path, root)


def printable_path(path: str) -> str:
    """Replace the bytes of a file's name that are not UTF-8, which no message or pattern can take."""
    if path.isascii():
        return path
    return path.encode(errors="surrogateescape").decode(errors="replace")


def read_bytes(path: str, limit: int) -> bytes:
    """Read up to `limit` bytes of a regular file, without ever waiting on a pipe. Raises OSError."""
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
    if not stat.S_ISREG(status.st_mode):
        raise NotRegularFile(errno.EINVAL, "Not a regular file")
    # The file may have been swapped for a pipe since that look at it.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        return file.read(min(status.st_size, limit)) or b""


def with_unix_line_ends(text: str) -> str:
    if "\r" not in text:  # Looking for one character is many times quicker than looking for two.
        return text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode(content: bytes) -> str:
    """Return a project file's text, with Unix line ends. As for pip, a byte-order mark names the encoding."""
    encoding = next((name for mark, name in _WIDE_ENCODINGS.items() if content.startswith(mark)), "utf-8-sig")
    return with_unix_line_ends(content.decode(encoding, errors="replace"))


def read_text(root: str, path: str, limit: int = MAX_RECORD_BYTES) -> str:
    """Read the text of a regular file inside the checkout `root`, with Unix line ends. Raises Unreadable."""
    return decode_text(read_content(root, path, limit))


def read_content(root: str, path: str, limit: int) -> bytes:
    """Read a regular file inside the checkout `root`. Raises Unreadable."""
    if not _stays_inside(root, path):
        raise Unreadable("a symbolic link leads out of the checkout. Replace it with the file itself.")
    try:
        content = read_bytes(path, limit + 1)
    except (NotRegularFile, IsADirectoryError) as error:
        raise Unreadable("this is not a regular file. Remove it.") from error
    except OSError as error:
        raise Unreadable(f"{error.strerror}. Check the file and its permissions.") from error
    if len(content) > limit:
        raise too_large(limit)
    return content


def _stays_inside(root: str, path: str) -> bool:
    """Say whether a path leads to somewhere under the real path `root`. Most need no look at the folders above that."""
    name = path.removeprefix(f"{root}/")
    if name != path and ".." not in name and not has_link(root, name):
        return True
    return is_inside(root, os.path.realpath(path))


def too_large(limit: int) -> Unreadable:
    """Return the error for a file of over `limit` bytes."""
    size = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
    return Unreadable(f"the file is over the limit of {size}. Shorten it.")


def decode_text(content: bytes) -> str:
    """Return the text of a file's content, with Unix line ends. Raises Unreadable."""
    try:
        text = with_unix_line_ends(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        bad_line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable("the text is not UTF-8. Save the file as UTF-8.", bad_line) from error
    refuse_merge_markers(text)
    return text


def current_text(path: str) -> str | None:
    """Read any file for a look at it. Return nothing if there is no such file, and None if it cannot be read."""
    if not os.path.lexists(path):
        return ""
    try:
        if os.path.getsize(path) > _MAX_FILE_BYTES:
            return None
        content = read_bytes(path, _MAX_FILE_BYTES)
    except OSError:
        return None
    return decode(content)


def refuse_merge_markers(text: str) -> None:
    """Raise Unreadable if a text is in the middle of a merge."""
    if line := merge_marker_line(text):
        raise Unreadable("git's merge conflict markers are still in the file. Finish the merge.", line)


def merge_marker_line(text: str) -> int:
    """Return the line where an unfinished merge starts, outside any code block, or 0."""
    if ">>>>>>>" not in text:
        return 0
    opening_line = 0
    is_in_code_block = False
    for number, line in enumerate(text.split("\n"), start=1):
        if line.startswith("```"):
            is_in_code_block = not is_in_code_block
        elif line.startswith("<<<<<<<") and not is_in_code_block and not opening_line:
            opening_line = number
        elif line.startswith(">>>>>>>") and opening_line:
            return opening_line
    return 0


def check_storable(encoded: bytes, prose: str) -> None:
    """Raise UsageError for a request that would make a file which could not be read back."""
    limit = MAX_RECORD_BYTES // 2  # Leaves room for the fields that the daemon adds, and for quoting.
    if len(encoded) > limit:
        raise UsageError(f"It is over the limit of {limit >> 10} KB. Shorten it, or link to a document.")
    if merge_marker_line(prose):
        raise UsageError("The text holds git's merge conflict markers. Put them in a ``` block, or leave them out.")


def parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML. Raises Unreadable."""
    if key := _OVERLONG_KEY.search(text):
        key_line = text.count("\n", 0, key.start()) + 1
        raise Unreadable(f"a key has over {_MAX_KEY_PARTS} parts. Shorten it.", key_line)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # A number that is too long raises a plain ValueError.
        position = re.search(r"at line (\d+)", str(error))
        line = int(position[1]) if position else None
        raise Unreadable(f"this is not valid TOML: {error}. Mend it.", line) from error
