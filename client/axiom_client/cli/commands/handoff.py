import click

from axiom_client.cli.output import json_option, print_json, say, say_field
from axiom_client.connection import call
from axiom_client.protocol.sessions import ListHandoffs


@click.command("handoff")
@click.option("-n", "--limit", type=click.IntRange(1), default=3, show_default=True)
@json_option
def command(limit: int, as_json: bool) -> None:
    """Show where the latest sessions stopped."""
    handoffs = call(ListHandoffs(limit))
    if as_json:
        print_json(handoffs)
    elif not handoffs:
        say("No session has left a handoff here yet.")
    for each in () if as_json else handoffs:
        say(
            f"{each.updated[:16].replace('T', ' ')} UTC  {each.host}  {each.branch}  session {each.session[:8]}",
            bold=True,
        )
        for label, text in each.parts().items():
            say_field(label, text)
        say()
