import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.cli.replica_warning import warn_if_behind
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.protocol.coordination import PostNote, ReadNotepad
from axiom_client.text import abbreviations


@click.command("notepad")
@click.option("-m", "--message", "text", help="Send this note to every live agent.")
@click.option("-n", "--limit", type=click.IntRange(1, 10_000), default=30, show_default=True)
@json_option
def command(text: str | None, limit: int, as_json: bool) -> None:
    """Read the latest activity, or send a note to the agents."""
    if text is not None:
        call(PostNote(text))
        limit = 1  # Show only the note that was just sent.
    steps = call(ReadNotepad(limit))
    warn_if_behind()
    if as_json:
        print_json(steps)
    elif steps:
        short_ids = abbreviations(step.session for step in steps)
        rows = []
        for step in steps:
            time = step.at[:16].replace("T", " ")
            actor = f"{step.actor} {short_ids[step.session]}"
            rows.append((time, actor, step.kind, step.detail))
        print_table(("UTC", "WHO", "WHAT", "DETAIL"), rows, wrapped="DETAIL")
    else:
        say("Nothing has happened here yet.")
