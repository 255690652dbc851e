import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.tables import print_conflicts
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import ListConflicts


@click.command("conflicts")
@click.option("--all", "everything", is_flag=True, help="Also deferred, dismissed, resolved and moot ones.")
@json_option
def command(everything: bool, as_json: bool) -> None:
    """List the open conflicts."""
    found = call(ListConflicts(everything))
    if as_json:
        print_json(found.conflicts)
    elif found.conflicts:
        print_conflicts(found.conflicts)
    else:
        partly = " among the records that could be read" * bool(found.problems)
        say(f"No {'' if everything else 'open '}conflicts{partly}. Decisions: {found.tally}.")
    warn(found.problems)
