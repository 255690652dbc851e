"""Import boundaries: code in one place that never imports from another."""

from axiom_daemon.checks import targets
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import ImportBoundary
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.uses import Use
from axiom_daemon.records.scope import covers

Boundary = tuple[Check, ImportBoundary]


def around(check_set: CheckSet, path: str) -> list[Boundary]:
    """Return the boundaries that bind a file. One with no paths does not bind the code that it fences off."""
    binding = []
    for check, condition in check_set.import_boundaries.candidates(path):
        globs = tuple(pattern for pattern in condition.never if "\\" not in pattern)
        is_behind_it = not check.has_paths and bool(globs) and covers(globs, path)
        if check.applies_to(path) and not is_behind_it:
            binding.append((check, condition))
    return binding


def broken_by(boundaries: list[Boundary], use: Use, path: str, lookup: FileLookup) -> list[Check]:
    """Return those of a file's boundaries that an import crosses."""
    crossed = []
    for check, condition in boundaries:
        if not targets.is_within(use, path, condition.never, lookup):
            continue
        if not condition.unless or not targets.is_within(use, path, condition.unless, lookup):
            crossed.append(check)
    return crossed
