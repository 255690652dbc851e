"""Reading many files out of git, without starting a process for each."""

import errno
import io
from functools import cached_property

from axiom_daemon.git import run

_BATCH_BYTES = 4 << 20


class Blobs:
    """The content of some objects, by id. Reading one fetches those after it too, so read them in order."""

    def __init__(self, root: str, ids: list[str], max_bytes: int) -> None:
        self._root = root
        self._ids = list(dict.fromkeys(ids))
        self._max_bytes = max_bytes
        self._fetched: dict[str, bytes] = {}

    def read(self, blob_id: str) -> bytes:
        """Return an object's content. Raises GitError, and OSError if it is missing or over `max_bytes`."""
        if blob_id not in self._sizes:
            raise OSError(errno.ENOENT, "Git does not have its content")
        if self._sizes[blob_id] > self._max_bytes:
            raise OSError(errno.EFBIG, f"Over the limit of {self._max_bytes >> 20} MB")
        if blob_id not in self._fetched:
            self._fetched = self._fetch(self._batch_from(blob_id))
        return self._fetched[blob_id]

    @cached_property
    def _sizes(self) -> dict[str, int]:
        sizes = {}
        for line in self._cat_file("--batch-check", self._ids).decode().splitlines():
            blob_id, kind, *size = line.split()
            if kind == "blob":
                sizes[blob_id] = int(size[0])
        return sizes

    def _batch_from(self, first: str) -> list[str]:
        batch = [first]
        room = _BATCH_BYTES - self._sizes[first]
        for blob_id in self._ids[self._ids.index(first) + 1 :]:
            if blob_id in self._sizes and self._sizes[blob_id] <= room:
                batch.append(blob_id)
                room -= self._sizes[blob_id]
        return batch

    def _fetch(self, ids: list[str]) -> dict[str, bytes]:
        output = io.BytesIO(self._cat_file("--batch", ids))
        contents = {}
        for blob_id in ids:  # Each has a line before it, and a line end after it.
            output.readline()
            contents[blob_id] = output.read(self._sizes[blob_id])
            output.readline()
        return contents

    def _cat_file(self, mode: str, ids: list[str]) -> bytes:
        asked = "".join(f"{blob_id}\n" for blob_id in ids)
        return run.required_raw(self._root, "cat-file", mode, stdin=asked.encode())
