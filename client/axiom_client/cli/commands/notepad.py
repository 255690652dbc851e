import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.protocol.coordination import PostNote, ReadNotepad


@click.command("notepad")
@click.argument("text", nargs=-1)
@click.option("-n", "--limit", type=click.IntRange(1, 10_000), default=30, show_default=True)
@json_option
def command(text: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Read the latest activity, or send TEXT to every live agent."""
    if text:
        call(PostNote(" ".join(text)))
    steps = call(ReadNotepad(1 if text else limit))
    if as_json:
        print_json(steps)
    elif steps:
        rows = ((each.at[:16].replace("T", " "), each.actor, each.kind, each.detail) for each in steps)
        print_table(("UTC", "WHO", "WHAT", "DETAIL"), rows, wrapped="DETAIL")
    else:
        say("Nothing has happened here yet.")
