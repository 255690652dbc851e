"""Listing a folder's files as git holds them: in a commit, or in a sparse checkout's index."""

import contextlib
import os
from typing import NamedTuple

from axiom_daemon.git import run

_LINK_MODE = "120000"
_SKIP_WORKTREE_TAG = "S"
# Git looks through this many for changes in about 25 ms.
_MOST_FILES_LISTED_QUICKLY = 10_000


class Entry(NamedTuple):
    """A file as a commit or the index lists it."""

    blob: str
    is_link: bool


def in_commit(root: str, commit: str, path: str) -> dict[str, Entry]:
    """Return, by path, the files of a commit that are at or under `path`. Raises GitError."""
    entries = {}
    for line in run.required(root, "--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", path).split("\0")[:-1]:
        details, _, file_path = line.partition("\t")
        mode, kind, blob = details.split()
        if kind == "blob":
            entries[file_path] = Entry(blob, mode == _LINK_MODE)
    return entries


def is_sparse(root: str) -> bool:
    """Say whether sparse checkout is switched on. Raises GitError."""
    return run.ask(root, "config", "--type=bool", "core.sparseCheckout") == "true\n"


def sparse_patterns_path(git_dir: str | None) -> str:
    return f"{git_dir}/info/sparse-checkout"


def may_leave_files_out(git_dir: str | None) -> bool:
    """Say, without running git, whether a checkout is sparse or once was."""
    return bool(git_dir) and os.access(sparse_patterns_path(git_dir), os.F_OK)


def is_partial_clone(root: str) -> bool:
    """Say whether git would fetch a file's content from a remote when asked for it. Raises GitError."""
    return "true" in (run.ask(root, "config", "--type=bool", "--get-regexp", r"^remote\..*\.promisor$") or "").split()


def left_out(root: str, folder: str) -> dict[str, Entry]:
    """Return, by path, the files under `folder` that the index marks as kept off the disk. Raises GitError."""
    # Without this, git hides the mark of a file that is on the disk for the moment.
    show_every_mark = ("-c", "sparse.expectFilesOutsideOfPatterns=true")
    entries = {}
    for line in run.required(root, *show_every_mark, "ls-files", "-z", "-t", "--stage", "--", folder).split("\0")[:-1]:
        details, _, path = line.partition("\t")
        tag, mode, blob, _ = details.split()
        if tag == _SKIP_WORKTREE_TAG:
            entries[path] = Entry(blob, mode == _LINK_MODE)
    return entries


def is_large(git_dir: str | None) -> bool:
    """Say whether a checkout has too many files for a hook to wait while git looks for changes in them all."""
    return count_tracked(git_dir) > _MOST_FILES_LISTED_QUICKLY


def count_tracked(git_dir: str | None) -> int:
    """Return how many files the index's header says that it has, without running git. With no index, return 0."""
    with contextlib.suppress(OSError), open(f"{git_dir}/index", "rb") as index:
        return int.from_bytes(index.read(12)[8:])
    return 0
