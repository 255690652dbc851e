"""The files of `.axiom/` as git holds them: in a commit, or left off the disk by a sparse checkout."""

import os
import posixpath
from typing import NamedTuple

from axiom_daemon.git import stored as git
from axiom_daemon.records import layout
from axiom_daemon.records.reading import MAX_RECORD_BYTES, Unreadable, decode_text, too_large

_MOST_LINKS_IN_A_ROW = 8


class StoredFile(NamedTuple):
    blob: str
    content: bytes | None
    """None if the file is too large, or could not be read."""
    failure: str = ""

    def text(self) -> str:
        """Return the text that the file would have on disk. Raises Unreadable."""
        if self.failure:
            raise Unreadable(self.failure)
        if self.content is None:
            raise too_large(MAX_RECORD_BYTES)
        return decode_text(self.content)


def read_entries(root: str, entries: dict[str, git.Entry], known: dict[str, StoredFile]) -> dict[str, StoredFile]:
    """Return the files by name under `.axiom/`, asking git in one batch for those not in `known`. Raises GitError."""
    by_blob = {file.blob: file for file in known.values() if not file.failure}
    wanted = {entry.blob for entry in entries.values()} - by_blob.keys()
    contents = git.contents(root, wanted, MAX_RECORD_BYTES)
    for blob in wanted:
        by_blob[blob] = StoredFile(blob, contents.get(blob))
    return {name_of(path): by_blob[entry.blob] for path, entry in entries.items()}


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
    targets = git.contents(root, set(links.values()), MAX_RECORD_BYTES)
    for link, blob in links.items():
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link), os.fsdecode(targets.get(blob, b"/"))))
        is_in_checkout = target.partition("/")[0] not in ("", ".", "..")
        if is_in_checkout and links_left and not f"{link}/".startswith(f"{target}/"):
            for file_path, entry in _following_links(root, commit, target, links_left - 1).items():
                entries[link + file_path.removeprefix(target)] = entry
    return entries
