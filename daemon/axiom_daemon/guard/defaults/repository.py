"""What a delete or a move must leave in place: the project's repository, wherever git keeps it, and its checkouts."""

import fnmatch
import functools
import glob
import os
import re

from axiom_daemon.records.reading import is_inside
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import SOME
from axiom_shims.location import Location, first_line

# Without any of these, git has lost history or no longer knows the repository.
_VITAL_IN_REPOSITORY = (
    "HEAD",
    "config",
    "packed-refs",
    "objects/pack",
    "refs/heads",
    "refs/tags",
    "reftable",
)


_OBJECT_FOLDER = re.compile(r"[0-9a-f?]{2}")


def is_move(access: Access) -> bool:
    return access.command is not None and access.command.program == "mv"


class Repository:
    """The repository of a session's checkout. It reads nothing until a call deletes something."""

    def __init__(self, location: Location, home: str) -> None:
        self._location = location
        self._home = home

    def is_harmed_by(self, delete: Access) -> bool:
        """Say whether a delete or a move takes the repository, a vital part of it, or one of its checkouts."""
        common_dir = self._location.common_dir
        # `delete-outside` has better words for the home directory and all above it.
        if not common_dir or not delete.path.startswith("/") or glob_takes(delete.path.removesuffix("/*"), self._home):
            return False
        if is_inside(f"{common_dir}/objects", delete.path) and _is_stored_history(delete.path):
            return True
        takes_folders = delete.is_recursive or is_move(delete)
        for path in self._vital_paths:
            is_whole_path = delete.path.count("/") == path.count("/")
            can_take = takes_folders or (is_whole_path and not os.path.isdir(path))
            if can_take and glob_takes(delete.path, path):
                return True
        return _empties(delete, common_dir)

    @functools.cached_property
    def _vital_paths(self) -> list[str]:
        location = self._location
        paths = [f"{location.common_dir}/{name}" for name in _VITAL_IN_REPOSITORY]
        paths.append(f"{location.root}/.git")
        # Each worktree's folder in the repository names that worktree's `.git` file.
        for pointer in glob.glob(f"{glob.escape(str(location.common_dir))}/worktrees/*/gitdir"):
            folder = os.path.dirname(pointer)
            git_file = os.path.normpath(os.path.join(folder, first_line(pointer)))
            if os.path.isfile(git_file):
                paths += [git_file, f"{folder}/HEAD"]
        return [path for path in paths if os.path.lexists(path)]


def glob_takes(pattern: str, path: str) -> bool:
    """Say whether a shell's pattern matches `path` or a folder above it."""
    pattern_names = pattern.rstrip("/").split("/")
    names = path.split("/")
    if len(pattern_names) > len(names):
        return False
    for pattern_name, name in zip(pattern_names, names, strict=False):
        # In the shell, only a pattern that starts with a dot matches a hidden name.
        if name.startswith(".") and not pattern_name.startswith("."):
            return False
        if name != pattern_name and not fnmatch.fnmatchcase(name, pattern_name):
            return False
    return True


def _is_stored_history(path: str) -> bool:
    """Say whether a path among git's objects names packs or many objects, and not what a crash leaves there."""
    folder, name = os.path.split(path)
    if os.path.basename(folder) == "pack":
        return name.endswith(".pack")
    return os.path.basename(folder) == "objects" and bool(_OBJECT_FOLDER.fullmatch(name))


def _empties(delete: Access, common_dir: str) -> bool:
    """Say whether a delete takes everything in the repository's folder, or in its objects or references."""
    if not delete.path.endswith("/*"):
        return False
    folder = delete.path.removesuffix("/*").removesuffix(f"/{SOME}")
    vital_folders = [f"{common_dir}/objects/pack", f"{common_dir}/refs/heads"]
    if SOME in delete.path:  # An unfiltered search goes all the way down.
        return delete.is_recursive and any(is_inside(folder, vital) for vital in vital_folders)
    return folder in vital_folders
