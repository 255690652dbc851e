"""What git knows of a checkout's files: their names, which have changed, and what they held."""

import os
from typing import NamedTuple

from axiom_daemon.git import run

_DELETED_TAG = "R"


class ChangedPath(NamedTuple):
    old: str
    new: str
    """The same as `old`, unless the file was renamed or copied."""


def present(root: str, excluded_folder: str) -> set[str]:
    """List the files on disk that git tracks or would track, outside one top-level folder. Raises GitError."""
    which = ("--cached", "--deleted", "--others", "--exclude-standard")
    listing = run.required(root, "ls-files", "-z", "-t", *which, f":(exclude){excluded_folder}/")
    listed, deleted = set(), set()
    for entry in _fields(listing):
        tag, _, path = entry.partition(" ")
        listed.add(path)
        if tag == _DELETED_TAG:
            deleted.add(path)
    return listed - deleted


def untracked(root: str) -> list[str]:
    """List the files that git neither tracks nor ignores. Raises GitError."""
    return _fields(run.required(root, "ls-files", "-z", "--others", "--exclude-standard"))


def changed_since(root: str, base: str, index: str | None = None) -> list[ChangedPath]:
    """List the tracked files that differ from the commit `base`, without those deleted. Raises GitError.

    It compares the index file `index` if one is given, and otherwise the working tree.
    """
    diff = ["diff", "--name-status", "-z", "--find-renames", "--diff-filter=d"]
    if index is not None:
        diff.append("--cached")
    listing = run.ask(root, *diff, base, "--", index=index)
    if listing is None:
        # Either there is no commit yet, or git is failing and the second try raises.
        start = base if _is_commit(root, base) else _empty_tree(root)
        listing = run.required(root, *diff, start, "--", index=index)

    changed = []
    fields = iter(_fields(listing))
    for status in fields:
        old = next(fields)
        new = next(fields) if status.startswith(("R", "C")) else old
        changed.append(ChangedPath(old, new))
    return changed


def blob(root: str, name: str, index: str | None = None) -> bytes:
    """Read the file that git calls `name`, such as `HEAD:a.py` or `:0:a.py`. A missing file is empty."""
    return run.raw(root, "cat-file", "blob", name, index=index) or b""


def _is_commit(root: str, name: str) -> bool:
    return run.ask(root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}") is not None


def _empty_tree(root: str) -> str:
    return run.required(root, "hash-object", "-t", "tree", os.devnull).strip()


def _fields(listing: str) -> list[str]:
    return listing.split("\0")[:-1]
