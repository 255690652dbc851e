import click

from axiom_client.cli.completing import complete_decision_id
from axiom_client.cli.output import json_option
from axiom_client.cli.records import report_decisions
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import Restore


@click.command("restore")
@click.argument("decision_id", metavar="[ID]", required=False, shell_complete=complete_decision_id)
@click.option("--vanished", is_flag=True, help="Restore every record whose file was lost before it was committed.")
@json_option
def command(decision_id: str | None, vanished: bool, as_json: bool) -> None:
    """Put a decision back in force.

    It may have lost a conflict, been superseded or retired, or had its file deleted.
    """
    if bool(decision_id) == vanished:
        raise click.UsageError("Give either an ID or --vanished.")
    restored = call(Restore(decision_id))
    report_decisions(restored, as_json, if_empty="No decision had vanished. Any other record that had is back.")
