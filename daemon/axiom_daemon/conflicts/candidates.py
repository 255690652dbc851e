"""Choosing the earlier decisions that a judge must compare a new one with."""

from axiom_daemon.decisions.lines import fitting, full_line, headline
from axiom_daemon.projects.revisions import Held


def lines_for(ranked: list[Held], total: int, budget: int) -> list[str]:
    """One line a decision: all of them with as much detail as fits or, failing that, the leading titles."""
    for detail_bytes in (300, 140, 70) if len(ranked) == total else ():
        if len(lines := fitting((full_line(held.decision, detail_bytes) for held in ranked), budget)) == total:
            return lines
    return fitting((headline(held.decision) for held in ranked), budget)
