import sys

import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.progress import progress_bar
from axiom_client.cli.tables import print_violations
from axiom_client.connection import call
from axiom_client.protocol.enforcement import GetDrift
from axiom_client.text import one_line

_SECONDS = 3600.0


@click.command("drift")
@json_option
def command(as_json: bool) -> None:
    """List the code that breaks a decision in force.

    It also names the decisions whose paths have all vanished. Exits 1 if any code is listed.
    """
    with progress_bar() as bar:
        bar.add_task("Reading the code", total=None)
        drift = call(GetDrift(), seconds=_SECONDS)
    if as_json:
        print_json(drift.violations)
    elif drift.violations:
        print_violations(drift.violations)
    else:
        say(f"No code breaks a decision{' that could be read' * bool(drift.problems)}.")
    warn(
        [
            *(f"{each} “{one_line(title)}” is stale: its paths are gone." for each, title in drift.stale.items()),
            *drift.problems,
        ]
    )
    sys.exit(bool(drift.violations or drift.problems))
