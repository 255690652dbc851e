import click

from axiom_client.cli.completing import complete_decision_id
from axiom_client.cli.output import json_option, print_json, say, say_fields
from axiom_client.cli.records import describe_decision, print_conflicts
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import ShowDecision


@click.command("show")
@click.argument("decision_id", metavar="ID", shell_complete=complete_decision_id)
@json_option
def command(decision_id: str, as_json: bool) -> None:
    """Show one decision in full. The start of its id is enough."""
    decision = call(ShowDecision(decision_id))
    if as_json:
        print_json([decision])
        return
    say(f"{decision.id}  {decision.title}", bold=True)
    say_fields(describe_decision(decision))
    if decision.conflicts:
        say()
        print_conflicts(decision.conflicts)
