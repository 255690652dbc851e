import sys

import click

from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.connection import call
from axiom_client.protocol.adoption import UndoSession
from axiom_client.text import one_line

_REPLY_SECONDS = 600.0


@click.command("undo")
@click.option("--session", required=True, metavar="ID", help="As `axiomctl sessions` shows it. Its start is enough.")
@click.option("--revert", is_flag=True, help="Put back what an undo of this session took.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
def command(session: str, revert: bool, dry_run: bool, as_json: bool) -> None:
    """Take back all that one session recorded.

    That is its decisions, checks, memories and rules, and its changes to the soul. What they replaced is in force
    again. Exits 1 if part of it had to be left.
    """
    undone = call(UndoSession(session, revert, dry_run), seconds=_REPLY_SECONDS)
    verb = "put back" if revert else "take back"
    if as_json:
        print_json(undone)
    elif not undone.changes:
        say(f"There is nothing to {verb}.")
    else:
        done = "Put back:" if revert else "Taken back:"
        say(f"This would {verb}:" if dry_run else done, bold=True)
        for change in undone.changes:
            say(f"  {one_line(change)}")
        if not revert and not dry_run:
            say(f"`axiomctl undo --session {undone.session} --revert` puts it all back.")
            warn_if_unaccepted(undone.decisions)
    warn(undone.left)
    if undone.left:
        sys.exit(1)
