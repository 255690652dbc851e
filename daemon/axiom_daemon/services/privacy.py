"""Telling whether a project keeps its records out of git, as `axiomctl init --private` makes it."""

from axiom_daemon.records import layout
from axiom_shims.location import Location


def is_private(location: Location) -> bool:
    """Say whether a checkout's records stay out of git. A worktree has no mark of its own until it is written to."""
    return layout.is_private(location.root) or layout.is_private(location.project)


def unless_private(location: Location, advice: str) -> str:
    """Return the advice to commit a record, or nothing where git would ignore that record."""
    return "" if is_private(location) else advice
