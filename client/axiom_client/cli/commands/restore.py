import click

from axiom_client.cli.commands.decisions import report
from axiom_client.cli.completing import decision_ids
from axiom_client.cli.output import json_option
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import Listing, Restore


@click.command("restore")
@click.argument("decision_id", metavar="[ID]", required=False, shell_complete=decision_ids)
@click.option("--vanished", is_flag=True, help="Restore every record whose file was lost before it was committed.")
@json_option
def command(decision_id: str | None, vanished: bool, as_json: bool) -> None:
    """Put a decision back in force.

    It may have lost a conflict, been superseded or retired, or had its file deleted.
    """
    if bool(decision_id) == vanished:
        raise click.UsageError("Give either an ID or --vanished.")
    report(
        Listing(call(Restore(decision_id)), []), as_json, "No decision had vanished. Any other record that had is back."
    )
