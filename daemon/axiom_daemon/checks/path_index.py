"""Path checks by the folder that their globs start with, so that a call is compared with only a few of them."""

from collections import defaultdict

from axiom_daemon.checks.check import Check
from axiom_daemon.checks.conditions import ForbiddenPath
from axiom_daemon.records.scope import stems
from axiom_daemon.shell.command import SOME
from axiom_shims.spelling import folded

OUTSIDE_PROJECT = ("~/", "//")
_ANYWHERE = ""


class PathIndex:
    def __init__(self, checks: list[tuple[Check, ForbiddenPath]]) -> None:
        self._checks = checks
        self._positions: dict[str, set[int]] = defaultdict(set)
        for position, (_, condition) in enumerate(checks):
            for globs in (condition.never_read, condition.never_write, condition.never_edit, condition.never_create):
                for folder in _first_folders(globs):
                    self._positions[folder].add(position)

    def candidates(self, path: str | None) -> list[tuple[Check, ForbiddenPath]]:
        """Return, in their order, the checks that may cover a path in the checkout or, for None, one outside it."""
        names = folded(path or "").replace(f"{SOME}/", "").split("/")
        positions: set[int] = set()
        for name in (_ANYWHERE, *names):
            positions.update(self._positions.get(name, ()))
        return [self._checks[position] for position in sorted(positions)]


def _first_folders(globs: tuple[str, ...]) -> set[str]:
    if not globs:
        return set()
    if any(glob.startswith(OUTSIDE_PROJECT) for glob in globs):
        return {_ANYWHERE}
    return {folded(stem).partition("/")[0] for stem in stems(globs)}
