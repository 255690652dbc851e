"""Where an import leads."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from axiom_daemon.checks.lookup import FileLookup

ANY_FILE = "_"
"""With an extension, stands for the files of a folder that is imported as a whole."""


class Target(NamedTuple):
    """It is empty for other people's code."""

    paths: Sequence[str] = ()
    """The project's files that it may mean, from the top of the checkout. They need not exist."""
    names: Sequence[str] = ()
    """Its other names, such as the absolute one for a relative import."""
    paths_from_root: Sequence[str] = ()
    """If nothing shows whether it is the project's own, where it would be under a source root."""
    source_root: re.Pattern[str] | None = None
    """Matches the folders that may be such a root."""


def existing_or_all(paths: list[str], lookup: FileLookup) -> list[str]:
    """Return those of the paths that exist or, if none does yet, all of them."""
    return [path for path in paths if lookup.exists(path)] or paths


def module_files(folder: str, parts: list[str], endings: tuple[str, str], lookup: FileLookup) -> list[str]:
    """List the files that a name may mean whose last part is either a module or a member of one.

    `endings` make a module's path into that of a single file, and of a folder's main file.
    """
    module = folder + "/".join(parts)
    files = [module + ending for ending in endings]
    if existing := [path for path in files if lookup.exists(path)]:
        return existing
    if len(parts) < 2 or lookup.exists(module):
        return files
    parent = folder + "/".join(parts[:-1])
    parent_files = [parent + ending for ending in endings]
    if lookup.exists(parent_files[0]):
        return parent_files[:1]
    return files + existing_or_all(parent_files, lookup)
