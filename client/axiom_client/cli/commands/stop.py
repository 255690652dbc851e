import click

from axiom_client.cli.output import say
from axiom_client.connection import stop_daemon


@click.command("stop")
def command() -> None:
    """Stop the daemon. The next hook or command starts it again."""
    was_running = stop_daemon()
    say("Stopped the daemon." if was_running else "The daemon is not running.")
