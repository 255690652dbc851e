import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import GetContext


@click.command("context")
@click.argument("path", required=False, type=click.Path())
@json_option
def command(path: str | None, as_json: bool) -> None:
    """Print the agents' briefing, or what binds one PATH."""
    briefing = call(GetContext(path))
    if as_json:
        print_json(briefing)
    else:
        say(briefing.text)
