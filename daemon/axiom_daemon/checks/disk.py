"""Reading a checkout's files, which may be huge, special or links to somewhere else."""

import os

from axiom_client.errors import AxiomError
from axiom_daemon.records.reading import WIDE_MARKS, NotRegularFile, is_inside, read_bytes

# Larger files are bundles, data or media.
LARGE_FILE_BYTES = 2 << 20
MAX_BYTES = 16 << 20
"""A larger file is not checked, so there is no need to read more than one byte past this."""
_BINARY_TEST_BYTES = 4096
_MOST_NULS_IN_TEXT = 0.1


def is_binary(content: bytes) -> bool:
    """Say whether a file is no text. One stray NUL, as in a string literal, does not make it so."""
    start = content[:_BINARY_TEST_BYTES]
    if b"\0" not in start or start.startswith(WIDE_MARKS):
        return False
    text = start.decode(errors="replace")
    return "\ufffd" in text[:-1] or text.count("\0") > _MOST_NULS_IN_TEXT * len(text)


def content_of(root: str, path: str) -> bytes:
    """Read a file for a look at it. One that is gone, large, special or a link out of the checkout is empty.

    Raises AxiomError if it cannot be read.
    """
    try:
        found = _read(root, path, LARGE_FILE_BYTES + 1)
    except NotRegularFile:
        return b""
    except OSError as error:
        raise AxiomError(f"Could not read {root}/{path} ({error.strerror}). Check its permissions.") from error
    return found if len(found) <= LARGE_FILE_BYTES else b""


def _read(root: str, name: str, limit: int) -> bytes:
    """Read up to `limit` bytes. Where the checkout holds no file of its own, that is nothing. Raises OSError."""
    path = f"{root}/{name}"
    if os.path.islink(path):
        is_own_file = is_inside(root, os.path.realpath(path)) and os.path.exists(path)
        if not is_own_file:
            return b""
    try:
        return read_bytes(path, limit)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):  # A submodule is listed as a file.
        return b""


def read_to_check(root: str, name: str) -> bytes:
    """Read as much of a file as the checks need, which of a large binary file is only its start. Raises OSError."""
    start = _read(root, name, LARGE_FILE_BYTES)
    if len(start) < LARGE_FILE_BYTES or is_binary(start):
        return start
    return _read(root, name, MAX_BYTES + 1)
