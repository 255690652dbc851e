"""Tables of decisions, and conflicts side by side."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from axiom_client.cli.output import say
from axiom_client.protocol.decision_requests import Detail
from axiom_client.protocol.decisions import ConflictInfo, DecisionInfo
from axiom_client.protocol.enforcement import Violation
from axiom_client.text import one_line, printable

_STYLES = {
    **dict.fromkeys(("active", "reviewed"), "green"),
    **dict.fromkeys(("proposed", "pending", "stale"), "yellow"),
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
    rows = (
        (d.id, "pending" if d.pending_from else "stale" if d.stale else d.status, d.enforcement, d.checked, d.title)
        for d in decisions
    )
    print_table(("ID", "STATUS", "ENFORCEMENT", "CHECKED", "TITLE"), rows, wrapped="TITLE")


def described(found: Detail) -> dict[str, str]:
    """The labelled parts of a decision that are not empty."""
    status = f"pending: it is in the worktree {found.pending_from}" if found.pending_from else found.status
    confidence = "" if found.confidence is None else f", confidence {found.confidence:g}"
    fields = {
        "Status": status + (f", in favour of {found.superseded_by}" if found.superseded_by else ""),
        "Kind": f"{found.type}, {found.enforcement}{confidence}",
        "Applies to": ("\n".join(found.paths) or "everywhere") + " (stale: no such files are left)" * found.stale,
        "Rationale": found.rationale,
        "Rejected": "\n".join(found.alternatives),
        "Constraints": "\n".join(found.constraints),
        "Enforced": str(found.derived),
        "Links": "\n".join(f"{edge.kind} {edge.id}  {one_line(edge.title, 80)}" for edge in found.edges),
        "Recorded": ", ".join(
            filter(None, (found.created[:10], found.author, found.agent, found.branch, found.origin))
        ),
        "Checked": found.checked,
        "File": found.file,
    }
    return {label: text for label, text in fields.items() if text}


def print_side_by_side(sides: dict[str, Detail]) -> None:
    table = Table(box=box.ROUNDED, expand=True, border_style="dim")
    table.add_column(style="dim", no_wrap=True)
    for name, side in sides.items():
        table.add_column(f"{name}{side.id}", ratio=1, overflow="fold")
    table.add_row("Title", *(Text(one_line(side.title), "bold") for side in sides.values()))
    columns = [described(side) for side in sides.values()]
    for label in ("Rationale", "Rejected", "Constraints", "Enforced", "Applies to", "Kind", "Status", "Recorded"):
        if any(label in column for column in columns):
            table.add_row(label, *(Text(printable(column.get(label, "")[:1500])) for column in columns))
    Console().print(table)


def print_violations(violations: list[Violation]) -> None:
    rows = (
        (f"{each.path}:{each.line}", each.decision, each.enforcement, f"{each.what}: {each.title}")
        for each in violations
    )
    print_table(("PLACE", "DECISION", "ENFORCEMENT", "WHAT"), rows, wrapped="WHAT")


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
