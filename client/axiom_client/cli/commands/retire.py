import click

from axiom_client.cli.commands.decisions import report
from axiom_client.cli.completing import decision_ids
from axiom_client.cli.output import json_option
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import Decide, Listing


@click.command("retire")
@click.argument("decision_id", metavar="ID", shell_complete=decision_ids)
@json_option
def command(decision_id: str, as_json: bool) -> None:
    """Take a decision out of force, with nothing in its place."""
    report(Listing([call(Decide(decision_id, "retired"))], []), as_json, "")
