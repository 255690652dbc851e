import click

from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.completing import complete_conflict_id, complete_decision_id
from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.records import print_conflicts, print_violations
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import Resolve
from axiom_client.protocol.decisions import Outcome


@click.command("resolve")
@click.argument("conflict_id", metavar="ID", shell_complete=complete_conflict_id)
@click.option(
    "--keep",
    metavar="DECISION_ID",
    shell_complete=complete_decision_id,
    help="Keep this side; the other stops binding.",
)
@click.option("--dismiss", is_flag=True, help="Keep both: they do not conflict.")
@click.option("--defer", is_flag=True, help="Keep both for now, and decide later.")
@click.option("--undo", is_flag=True, help="Take back the ruling, and open the conflict again.")
@click.option("-m", "--note", default="", help="Why, for whoever reads the ruling.")
@json_option
def command(
    conflict_id: str, keep: str | None, dismiss: bool, defer: bool, undo: bool, note: str, as_json: bool
) -> None:
    """Settle a conflict. The ruling is a file to commit."""
    flags: dict[Outcome, bool] = {"keep": keep is not None, "dismiss": dismiss, "defer": defer, "undo": undo}
    outcomes = [outcome for outcome, is_given in flags.items() if is_given]
    if len(outcomes) != 1:
        raise click.UsageError("Give one of --keep DECISION_ID, --dismiss, --defer and --undo.")
    conflict = call(Resolve(conflict_id, outcomes[0], keep, note))
    if as_json:
        print_json(conflict)
        return
    print_conflicts([conflict])
    warn([conflict.dropped])
    warn_if_unaccepted([conflict.a, conflict.b])
    if conflict.built_on_loser:
        say(f"This code is still built on {conflict.loser}, and is now job {conflict.job}:", bold=True)
        print_violations(conflict.built_on_loser)
