"""The files of `.axiom/` as git holds them: in a commit, or left off the disk by a sparse checkout."""

import errno
import os
import posixpath
from typing import NamedTuple

from axiom_daemon.git import stored as git
from axiom_daemon.git.blobs import Blobs
from axiom_daemon.git.errors import GitError
from axiom_daemon.records import layout
from axiom_daemon.records.reading import MAX_RECORD_BYTES, Unreadable, decode_text, too_large

_MOST_LINKS_IN_A_ROW = 8


class StoredFile(NamedTuple):
    blob: str
    content: bytes
    failure: str = ""
    """Why the file cannot be read, if it cannot."""

    def text(self) -> str:
        """Return the text that the file would have on disk. Raises Unreadable."""
        if self.failure:
            raise Unreadable(self.failure)
        return decode_text(self.content)


def read_entries(root: str, entries: dict[str, git.Entry], known: dict[str, StoredFile]) -> dict[str, StoredFile]:
    """Return the files by name under `.axiom/`, asking git in one batch for those not in `known`. Raises GitError."""
    by_blob = {file.blob: file for file in known.values()}
    wanted = [entry.blob for entry in entries.values() if entry.blob not in by_blob]
    by_blob.update(_read_blobs(root, wanted))
    return {name_of(path): by_blob[entry.blob] for path, entry in entries.items()}


def _read_blobs(root: str, ids: list[str]) -> dict[str, StoredFile]:
    blobs = Blobs(root, ids, MAX_RECORD_BYTES)
    files = {}
    for blob in dict.fromkeys(ids):
        try:
            files[blob] = StoredFile(blob, blobs.read(blob))
        except OSError as error:
            if error.errno != errno.EFBIG:
                raise GitError(f"Git does not have the object {blob} in {root}. Fetch it.") from error
            files[blob] = StoredFile(blob, b"", str(too_large(MAX_RECORD_BYTES)))
    return files


def name_of(path: str) -> str:
    """Return the name under `.axiom/` of a path from the top of the checkout."""
    return path.removeprefix(layout.shown(""))


def in_commit(root: str, commit: str, known: dict[str, StoredFile]) -> dict[str, StoredFile]:
    """Return a commit's files by name under `.axiom/`. Raises GitError."""
    return read_entries(root, _following_links(root, commit, layout.FOLDER, _MOST_LINKS_IN_A_ROW), known)


def _following_links(root: str, commit: str, path: str, links_left: int) -> dict[str, git.Entry]:
    """List the files at or under `path`, with what each symbolic link leads to in the link's place."""
    listed = git.in_commit(root, commit, path)
    entries = {file_path: entry for file_path, entry in listed.items() if not entry.is_link}
    links = {file_path: entry.blob for file_path, entry in listed.items() if entry.is_link}
    targets = _read_blobs(root, list(links.values()))
    for link, blob in links.items():
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link), os.fsdecode(targets[blob].content)))
        is_in_checkout = target.partition("/")[0] not in ("", ".", "..")
        if is_in_checkout and links_left and not f"{link}/".startswith(f"{target}/"):
            for file_path, entry in _following_links(root, commit, target, links_left - 1).items():
                entries[link + file_path.removeprefix(target)] = entry
    return entries
