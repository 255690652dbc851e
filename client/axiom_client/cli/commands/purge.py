import click

from axiom_client.cli.output import can_ask, json_option, print_json, say
from axiom_client.connection import call
from axiom_client.protocol.sessions import Purge
from axiom_client.text import counted


@click.command("purge")
@click.option("--all", "everywhere", is_flag=True, help="Every project, not only this one.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@json_option
def command(everywhere: bool, yes: bool, as_json: bool) -> None:
    """Erase private session data: handoffs, prompts and traces.

    Decisions, memories and the soul stay, and the audit chain stays verifiable.
    """
    if can_ask() and not yes:
        scope = "every project" if everywhere else "this project"
        click.confirm(f"Erase the session data of {scope} for good?", abort=True)
    session_count = call(Purge(everywhere))
    if as_json:
        print_json({"sessions": session_count})
    else:
        say(f"Erased the data of {counted(session_count, 'session')}.")
