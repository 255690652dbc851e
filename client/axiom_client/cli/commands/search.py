import click

from axiom_client.cli.output import json_option, warn
from axiom_client.cli.records import report_decisions
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import Search


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option("-n", "--limit", type=click.IntRange(1, 200), default=10, show_default=True, help="The most to list.")
@click.option("--all", "everything", is_flag=True, help="Also superseded, rejected, retired and proposed ones.")
@json_option
def command(query: tuple[str, ...], limit: int, everything: bool, as_json: bool) -> None:
    """Find decisions by meaning and by keyword."""
    listing = call(Search(" ".join(query), limit, everything))
    report_decisions(listing.decisions, as_json, if_empty="No decision matches.")
    warn([*listing.problems, listing.caveat])
