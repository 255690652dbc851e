"""What git knows of a checkout's files: their names, and which have changed."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from axiom_daemon.git import run
from axiom_daemon.git.errors import GitError

_DELETED_TAG = "R"


class ChangedFile(NamedTuple):
    old_path: str
    path: str
    """The same as `old_path`, unless the file was renamed."""
    old_blob: str = ""
    """The id of the old content; empty for a new file."""
    new_blob: str = ""
    is_deleted: bool = False
    is_added: bool = False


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


def changed_on_disk(root: str, base: str, excluded_folder: str) -> tuple[list[ChangedFile], list[str]]:
    """List the tracked files that differ from `base`, and the untracked ones, outside one top-level folder.

    Each listing walks the checkout, so they run side by side. Raises GitError.
    """
    others = ("ls-files", "-z", "--others", "--exclude-standard", f"--exclude=/{excluded_folder}/")
    with ThreadPoolExecutor(max_workers=1) as executor:
        untracked = executor.submit(_fields, root, *others)
        return changed_since(root, base, excluded_folder=excluded_folder), untracked.result()


def changed_since(
    root: str, base: str, *, index: str | None = None, commit: str = "", excluded_folder: str = ""
) -> list[ChangedFile]:
    """List the tracked files that differ from the commit `base`, which is empty before the first. Raises GitError.

    It compares the index file `index` or the `commit`, if one is given, and otherwise the working tree.
    """
    diff = ["diff", "--raw", "--no-abbrev", "-z", "--find-renames"]
    if index is not None:
        diff.append("--cached")
    other_side = [commit] if commit else []
    pathspecs = [f":(exclude){excluded_folder}/"] if excluded_folder else []
    try:
        fields = iter(_fields(root, *diff, base or _empty_tree(root), *other_side, "--", *pathspecs, index=index))
    except GitError:
        if base != "HEAD" or is_commit(root, base):
            raise
        return changed_since(root, "", index=index, commit=commit, excluded_folder=excluded_folder)

    changed = []
    for summary in fields:
        old_mode, new_mode, old_blob, new_blob, status = summary.removeprefix(":").split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        blob_ids = (_blob_id(old_mode, old_blob), _blob_id(new_mode, new_blob))
        changed.append(ChangedFile(old_path, path, *blob_ids, is_deleted=status == "D", is_added=status == "A"))
    return changed


def _blob_id(mode: str, object_id: str) -> str:
    """Return the id of a regular file's content. A link, a submodule and a file that git has not stored have none."""
    is_stored_file = mode.startswith("100") and bool(object_id.strip("0"))
    return object_id if is_stored_file else ""


def is_ignored(root: str, path: str) -> bool:
    return run.ask(root, "check-ignore", "--quiet", "--", path) is not None


def ignored_among(root: str, paths: Iterable[str]) -> set[str]:
    """Return those of the paths that git ignores, as files or as folders. They need not exist."""
    asked = "".join(f"{path}\0{path}/\0" for path in paths)
    output = run.raw(root, "check-ignore", "--stdin", "-z", stdin=os.fsencode(asked)) if asked else None
    return {os.fsdecode(name).rstrip("/") for name in (output or b"").split(b"\0") if name}


def ignored_under(root: str, folder: str) -> set[str]:
    """Return the files under a folder that git ignores and does not track."""
    output = run.raw(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", folder)
    return {os.fsdecode(name) for name in (output or b"").split(b"\0") if name}


def is_commit(root: str, name: str) -> bool:
    return run.ask(root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}") is not None


def _empty_tree(root: str) -> str:
    return run.required(root, "hash-object", "-t", "tree", os.devnull).strip()


def _fields(root: str, *arguments: str, index: str | None = None) -> list[str]:
    """Run a command that ends each field with a NUL. A name that is not UTF-8 is kept so that it still opens its file."""
    return os.fsdecode(run.required_raw(root, *arguments, index=index)).split("\0")[:-1]
