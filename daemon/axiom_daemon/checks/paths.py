"""Which files the checks look at, and which of them may not be changed at all."""

import functools
import os

from axiom_daemon.checks import content
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.records import layout
from axiom_daemon.records.scope import covers, is_excepted, stems
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import SOME
from axiom_shims import spelling

VENDORED_FOLDERS = frozenset(("node_modules", "vendor", "third_party", ".venv", "venv", ".git", "__pycache__"))


def is_vendored(path: str) -> bool:
    return not VENDORED_FOLDERS.isdisjoint(path.split("/")[:-1])


def is_scanned(check_set: CheckSet, path: str) -> bool:
    """Tell whether a scan reads a file. It reads vendored code only where a decision's paths name the vendored folder."""
    if not content.is_checked(check_set, path):
        return False
    if not is_vendored(path):
        return True
    return any(path.startswith(folder) and is_vendored(folder) for folder in check_set.folders)


def checks_forbidding(check_set: CheckSet, path: str) -> list[CodeCheck]:
    """Return the checks that forbid any change to a file."""
    naming_it = [check for check in check_set.paths if covers((check.name,), path)]
    return [check for check in naming_it if not is_excepted(check.exceptions, path)]


def reaches(access: Access, path: str, globs: tuple[str, ...]) -> bool:
    """Say whether an access touches what the globs select, directly or by deleting a folder above it.

    `path` is the access's path from the top of the checkout.
    """
    # A name that exists is spelled as on disk, but the globs, or a new name, may be spelled otherwise.
    if _ignores_case(access.path.removesuffix(path)):
        path = spelling.folded(path)
        globs = tuple(spelling.folded(glob) for glob in globs)
    path = path.replace(f"{SOME}/", "")
    if covers(globs, path):
        return True
    if access.is_recursive and covers(globs, f"{path}/{SOME}") and os.path.isdir(access.path):
        return True
    if access.mode != "delete":
        return False
    deleted_folder = path.removesuffix("/*") + "/"
    return any(stem.startswith(deleted_folder) for stem in stems(globs))


@functools.lru_cache(maxsize=256)
def _ignores_case(root: str) -> bool:
    """Asked for each rule at each call, so the answer is kept."""
    return any(spelling.ignores_case(root, name) for name in (layout.FOLDER, ".git"))
