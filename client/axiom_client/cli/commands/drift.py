import sys

import click

from axiom_client.cli.completing import complete_decision_id
from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.progress import call_showing_progress
from axiom_client.cli.records import print_violations
from axiom_client.cli.tables import print_table
from axiom_client.protocol.enforcement import DriftCount, GetDrift
from axiom_client.text import counted, one_line

# A longer list scrolls out of a terminal.
_MOST_LISTED = 500


@click.command("drift")
@click.argument("decision_id", metavar="[ID]", required=False, default="", shell_complete=complete_decision_id)
@click.option("--all", "lists_all", is_flag=True, help="List every place on a terminal too, however many there are.")
@json_option
def command(decision_id: str, lists_all: bool, as_json: bool) -> None:
    """List the code that breaks a decision in force, or the decision ID.

    On a terminal, over 500 places are counted by decision instead. It also names the decisions whose paths have all
    vanished. Exits 1 if any code is found.
    """
    may_count = sys.stdout.isatty() and not (decision_id or lists_all or as_json)
    drift = call_showing_progress(GetDrift(decision_id, _MOST_LISTED if may_count else None))
    if as_json:
        print_json(drift.violations)
    elif drift.violations:
        print_violations(drift.violations)
    elif drift.counts:
        _print_counts(drift.counts)
    elif drift.problems:
        say("No code that could be read breaks it." if decision_id else "No code breaks a decision that could be read.")
    else:
        say("No code breaks it." if decision_id else "No code breaks a decision.")
    for stale_id, title in drift.stale.items():
        warn([f"{stale_id} “{one_line(title)}” is stale: its paths are gone."])
    warn(drift.problems)
    if drift.counts or drift.problems:
        sys.exit(1)


def _print_counts(counts: list[DriftCount]) -> None:
    rows = []
    for count in counts:
        first = count.first
        rows.append(
            (
                first.decision,
                f"{count.places:,}",
                first.enforcement,
                f"{first.path}:{first.line}",
                first.title_with_scope,
            )
        )
    print_table(("DECISION", "PLACES", "ENFORCEMENT", "FIRST PLACE", "TITLE"), rows, wrapped="TITLE")
    total = counted(sum(count.places for count in counts), "place")
    say(f"{total} in all. `axiomctl drift ID` lists one decision's, and `axiomctl drift --all` lists all.")
