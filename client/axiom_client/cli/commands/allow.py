import click

from axiom_client.cli.output import say
from axiom_client.connection import call
from axiom_client.protocol.rules import Allow


@click.command("allow")
@click.argument("code")
def command(code: str) -> None:
    """Let one blocked call through, once.

    The denial shows the code. The agent must make the same call again within 15 minutes. Given the code of an agent's
    change to a record that Axiom refused, it makes that change count.
    """
    say(call(Allow(code)))
