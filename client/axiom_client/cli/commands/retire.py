import click

from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.completing import complete_decision_id
from axiom_client.cli.output import json_option
from axiom_client.cli.records import report_decisions
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import Decide


@click.command("retire")
@click.argument("decision_id", metavar="ID", shell_complete=complete_decision_id)
@json_option
def command(decision_id: str, as_json: bool) -> None:
    """Take a decision out of force, with nothing in its place."""
    retired = call(Decide(decision_id, "retired"))
    report_decisions([retired], as_json)
    if not as_json:
        warn_if_unaccepted([retired.id])
