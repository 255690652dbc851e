import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.tables import print_decisions
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import ListDecisions, Listing


def report(listing: Listing, as_json: bool, if_empty: str) -> None:
    if as_json:
        print_json(listing.decisions)
    elif listing.decisions:
        print_decisions(listing.decisions)
    else:
        say(if_empty)
    warn([*listing.problems, listing.caveat])


@click.command("decisions")
@click.option("--all", "everything", is_flag=True, help="Also those that are not in force here.")
@json_option
def command(everything: bool, as_json: bool) -> None:
    """List the decisions in force, oldest first."""
    report(call(ListDecisions(everything)), as_json, 'No decisions yet. Record one with `axiomctl add "TITLE"`.')
