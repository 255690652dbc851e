"""Tables of decisions, and conflicts side by side."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from axiom_client.cli.output import say
from axiom_client.protocol.decisions import ConflictInfo, DecisionInfo
from axiom_client.text import one_line

_STYLES = {
    **dict.fromkeys(("active", "reviewed"), "green"),
    **dict.fromkeys(("proposed", "pending"), "yellow"),
    **dict.fromkeys(("superseded", "rejected", "retired", "informational"), "dim"),
    "required": "bold",
}


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, wrapped: str) -> None:
    """On a terminal the `wrapped` column takes the spare width. In a pipe each row is one line, with tabs."""
    if not sys.stdout.isatty():
        for row in (headings, *rows):
            say("\t".join(map(one_line, row)))
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, no_wrap=heading != wrapped, overflow="fold")
    for row in rows:
        # Text objects, because rich would read brackets in a plain string as markup.
        table.add_row(Text(row[0], "cyan"), *(Text(one_line(cell), _STYLES.get(cell, "")) for cell in row[1:]))
    Console().print(table)


def print_decisions(decisions: list[DecisionInfo]) -> None:
    rows = ((d.id, "pending" if d.pending_from else d.status, d.enforcement, d.checked, d.title) for d in decisions)
    print_table(("ID", "STATUS", "ENFORCEMENT", "CHECKED", "TITLE"), rows, wrapped="TITLE")


def print_conflicts(conflicts: list[ConflictInfo]) -> None:
    for conflict in conflicts:
        is_open = conflict.state == "open"
        say(
            f"Conflict {conflict.id} ({conflict.state}, found by {conflict.found_by})",
            colour="red" if is_open else None,
            bold=True,
        )
        for side, title in ((conflict.a, conflict.a_title), (conflict.b, conflict.b_title)):
            say(f"  {side}  {one_line(title)}{'  (kept)' if side == conflict.winner else ''}")
        say(f"  Why: {one_line(conflict.reason)}")
        if conflict.note:
            say(f"  Note: {one_line(conflict.note)}")
        if conflict.elsewhere:
            say(f"  One side is in the worktree {conflict.elsewhere}")
        say()
    if first := next((conflict for conflict in conflicts if conflict.state == "open"), None):
        say(f"Settle with: axiomctl resolve {first.id} --keep {first.a}   (or --keep {first.b}, --dismiss, --defer)")
