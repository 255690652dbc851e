import click

from axiom_client.cli.output import say
from axiom_client.connection import call
from axiom_client.protocol.rules import Allow


@click.command("allow")
@click.argument("code")
def command(code: str) -> None:
    """Let one blocked call through, once.

    The denial shows the code. The agent must make the same call again within 15 minutes.
    """
    denial = call(Allow(code))
    say(denial)
    say("Allowed once. Tell the agent to try the same call again.", colour="green")
