import click

from axiom_client.cli.completing import decision_ids
from axiom_client.cli.output import json_option, print_json, say, say_field
from axiom_client.cli.tables import described, print_conflicts
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import ShowDecision


@click.command("show")
@click.argument("decision_id", metavar="ID", shell_complete=decision_ids)
@json_option
def command(decision_id: str, as_json: bool) -> None:
    """Show one decision in full. The start of its id is enough."""
    found = call(ShowDecision(decision_id))
    if as_json:
        print_json([found])
        return
    say(f"{found.id}  {found.title}", bold=True)
    fields = described(found)
    for label, text in fields.items():
        say_field(label, text)
    if found.conflicts:
        say()
        print_conflicts(found.conflicts)
