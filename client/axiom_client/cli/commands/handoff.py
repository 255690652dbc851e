import click

from axiom_client.cli.output import json_option, print_json, say, say_fields
from axiom_client.connection import call
from axiom_client.protocol.sessions import ListHandoffs
from axiom_client.text import abbreviations


@click.command("handoff")
@click.option("-n", "--limit", type=click.IntRange(1), default=3, show_default=True)
@json_option
def command(limit: int, as_json: bool) -> None:
    """Show where the latest sessions stopped."""
    handoffs = call(ListHandoffs(limit))
    if as_json:
        print_json(handoffs)
        return
    if not handoffs:
        say("No session has left a handoff here yet.")
    short_ids = abbreviations(handoff.session for handoff in handoffs)
    for handoff in handoffs:
        updated = handoff.updated[:16].replace("T", " ")
        say(f"{updated} UTC  {handoff.host}  {handoff.branch}  session {short_ids[handoff.session]}", bold=True)
        say_fields(handoff.parts())
        say()
