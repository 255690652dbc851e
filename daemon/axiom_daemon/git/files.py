"""What git knows of a checkout's files: their names, which have changed, and what they held."""

import os
from typing import NamedTuple

from axiom_daemon.git import run
from axiom_daemon.git.errors import GitError

_DELETED_TAG = "R"


class ChangedFile(NamedTuple):
    old_path: str
    path: str
    """The same as `old_path`, unless the file was renamed or copied."""
    staged_blob: str = ""
    """The name under which `blob` reads the new content, if an index was compared."""


def present(root: str, excluded_folder: str) -> set[str]:
    """List the files on disk that git tracks or would track, outside one top-level folder. Raises GitError."""
    which = ("--cached", "--deleted", "--others", "--exclude-standard")
    listed, deleted = set(), set()
    for entry in _fields(root, "ls-files", "-z", "-t", *which, f":(exclude){excluded_folder}/"):
        tag, _, path = entry.partition(" ")
        listed.add(path)
        if tag == _DELETED_TAG:
            deleted.add(path)
    return listed - deleted


def untracked(root: str) -> list[str]:
    """List the files that git neither tracks nor ignores. Raises GitError."""
    return _fields(root, "ls-files", "-z", "--others", "--exclude-standard")


def changed_since(root: str, base: str, index: str | None = None) -> list[ChangedFile]:
    """List the tracked files that differ from the commit `base`, without those deleted. Raises GitError.

    It compares the index file `index` if one is given, and otherwise the working tree.
    """
    diff = ["diff", "--raw", "--no-abbrev", "-z", "--find-renames", "--diff-filter=d"]
    if index is not None:
        diff.append("--cached")
    try:
        fields = iter(_fields(root, *diff, base, "--", index=index))
    except GitError:
        if _is_commit(root, base):
            raise
        fields = iter(_fields(root, *diff, _empty_tree(root), "--", index=index))  # There is no commit yet.

    changed = []
    for summary in fields:
        *_, new_blob, status = summary.split()
        old_path = next(fields)
        path = next(fields) if status.startswith(("R", "C")) else old_path
        changed.append(ChangedFile(old_path, path, new_blob if index is not None else ""))
    return changed


def blob(root: str, name: str, index: str | None = None) -> bytes:
    """Read the file that git calls `name`, such as `HEAD:a.py` or `:0:a.py`. A missing file is empty."""
    return run.raw(root, "cat-file", "blob", name, index=index) or b""


def blob_size(root: str, name: str) -> int:
    """Return the size in bytes of what `blob` would read, without reading it."""
    return int(run.ask(root, "cat-file", "-s", name) or 0)


def _is_commit(root: str, name: str) -> bool:
    return run.ask(root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}") is not None


def _empty_tree(root: str) -> str:
    return run.required(root, "hash-object", "-t", "tree", os.devnull).strip()


def _fields(root: str, *arguments: str, index: str | None = None) -> list[str]:
    """Run a command that ends each field with a NUL. A name that is not UTF-8 is kept so that it still opens its file."""
    output = run.raw(root, *arguments, index=index)
    if output is None:
        raise GitError(f"`git {arguments[0]}` failed in {root}. Check that git works there.")
    return os.fsdecode(output).split("\0")[:-1]
