"""Checks by a folder's name in their globs, so that a file is compared with only a few of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from axiom_daemon.checks.check import Check
from axiom_daemon.checks.conditions import ForbiddenPath
from axiom_daemon.records.scope import stems
from axiom_shims.spelling import folded

Kind = TypeVar("Kind")
OUTSIDE_PROJECT = ("~/", "//")
_ANYWHERE = ""


class NameIndex(Generic[Kind]):
    def __init__(self, checks: list[tuple[Check, Kind]], names_of: Callable[[Check, Kind], Iterable[str]]) -> None:
        """`names_of` gives the names of which a path must have one for the check to cover it."""
        self._checks = checks
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, (check, condition) in enumerate(checks):
            for name in names_of(check, condition):
                self._positions[name].append(position)

    def candidates(self, path: str) -> list[tuple[Check, Kind]]:
        """Return, in their order, the checks that may cover a path."""
        positions: list[int] = []
        for name in (_ANYWHERE, *path.split("/")):
            if name in self._positions:
                positions += self._positions[name]
        if not positions:
            return []
        return [self._checks[position] for position in sorted(set(positions))]


def innermost_folders(check: Check, condition: object) -> list[str]:
    """Return the last fixed name in each glob of the files that a check applies to."""
    return [stem.rstrip("/").rpartition("/")[2] for stem in stems(check.own_paths or check.paths)]


def outermost_forbidden_folders(check: Check, condition: ForbiddenPath) -> set[str]:
    """Return the first name, folded, in each glob that a check forbids. Deleting any folder above a file reaches it."""
    names = set()
    for globs in (condition.never_read, condition.never_write, condition.never_edit, condition.never_create):
        if any(glob.startswith(OUTSIDE_PROJECT) for glob in globs):
            names.add(_ANYWHERE)
        elif globs:
            names.update(folded(stem).partition("/")[0] for stem in stems(globs))
    return names
