"""Printing a table, for a terminal or for a pipe."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from axiom_client.cli.output import say
from axiom_client.text import one_line

_STYLES_BY_CELL = {
    "active": "green",
    "reviewed": "green",
    "proposed": "yellow",
    "pending": "yellow",
    "stale": "yellow",
    "superseded": "dim",
    "rejected": "dim",
    "retired": "dim",
    "informational": "dim",
    "required": "bold",
}


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, wrapped: str) -> None:
    """Print aligned columns, of which only `wrapped` may wrap. In a pipe, print each row as one line, with tabs."""
    if not sys.stdout.isatty():
        for row in (headings, *rows):
            say("\t".join(one_line(cell) for cell in row))
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, no_wrap=heading != wrapped, overflow="fold")
    for first_cell, *other_cells in rows:
        # Text objects, because rich would read brackets in a plain string as markup.
        styled_cells = [Text(one_line(cell), _STYLES_BY_CELL.get(cell, "")) for cell in other_cells]
        table.add_row(Text(first_cell, "cyan"), *styled_cells)
    Console().print(table)
