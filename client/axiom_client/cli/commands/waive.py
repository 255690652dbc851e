import click

from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.commit_hint import keeps_records_in_git
from axiom_client.cli.completing import complete_decision_id
from axiom_client.cli.output import json_option, print_json, say
from axiom_client.connection import call
from axiom_client.protocol.checks import Waive


@click.command("waive")
@click.argument("decision_id", metavar="DECISION", shell_complete=complete_decision_id)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@click.option("-m", "--reason", required=True, help="Why, for whoever reviews the change.")
@click.option("--until", metavar="DATE", default="", help="The last day on which it holds, such as 2030-06-30.")
@json_option
def command(decision_id: str, paths: tuple[str, ...], reason: str, until: str, as_json: bool) -> None:
    """Exempt some files from a decision's checks.

    PATH is a file, a folder or a glob. It writes a file to commit; deleting that file ends the waiver.
    """
    waiver = call(Waive(decision_id, paths, reason, until))
    if as_json:
        print_json(waiver)
    else:
        say(f"{waiver.decision} is waived in {waiver}")
        if keeps_records_in_git():
            say(f"Commit {waiver.file} with the change.")
    warn_if_unaccepted([waiver.decision])
