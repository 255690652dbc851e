import sys
from typing import Any, get_args

import click
from msgspec.structs import replace

from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.commit_hint import keeps_records_in_git
from axiom_client.cli.completing import complete_conflict_id, complete_decision_id
from axiom_client.cli.output import can_ask, json_option, print_json, say, warn
from axiom_client.cli.reconciling import ask_for_rewording, rule_asking_for_paths
from axiom_client.cli.records import print_conflicts, print_violations
from axiom_client.connection import call
from axiom_client.protocol.coordination import SettledConflict
from axiom_client.protocol.decision_requests import Resolve, ShowDecision
from axiom_client.protocol.decisions import Rewording, Settlement


@click.command("resolve")
@click.argument("conflict_id", metavar="ID", shell_complete=complete_conflict_id)
@click.option(
    "--keep",
    metavar="DECISION_ID",
    shell_complete=complete_decision_id,
    help="Keep this side; the other stops binding.",
)
@click.option(
    "--exception",
    metavar="DECISION_ID",
    shell_complete=complete_decision_id,
    help="Keep both; within this side's paths, the other does not apply.",
)
@click.option(
    "--amend", metavar="DECISION_ID", shell_complete=complete_decision_id, help="Reword this side so that both hold."
)
@click.option("--dismiss", is_flag=True, help="Keep both: they do not conflict.")
@click.option("--defer", is_flag=True, help="Keep both for now, and decide later.")
@click.option("--undo", is_flag=True, help="Take back the ruling, and open the conflict again.")
@click.option("-p", "--path", "paths", multiple=True, help="With --exception or --amend: a glob of its new paths.")
@click.option("--title", help="With --amend: its new title.")
@click.option("-r", "--rationale", help="With --amend: its new rationale.")
@click.option("-a", "--alternative", "alternatives", multiple=True, help="With --amend: an option that it now rejects.")
@click.option("-c", "--constraint", "constraints", multiple=True, help="With --amend: a constraint that it now has.")
@click.option("-m", "--note", default="", help="Why, for whoever reads the ruling.")
@json_option
def command(conflict_id: str, note: str, as_json: bool, **options: Any) -> None:
    """Settle a conflict. The ruling is a file to commit.

    Options that take lists may be repeated, and replace the whole list; '' empties it. On a terminal it asks for the
    paths or words that are missing. Exits 1 if the two decisions still clash after an amendment.
    """
    request = _request(conflict_id, note, options)
    conflict = _send(request, may_ask=can_ask() and not as_json)
    if as_json:
        print_json(conflict)
    else:
        _print_result(conflict)
    if request.outcome == "amend" and conflict.state == "open":
        sys.exit(1)


def _request(conflict_id: str, note: str, options: dict[str, Any]) -> Resolve:
    outcomes = [outcome for outcome in get_args(Settlement) if options[outcome] not in (None, False)]
    if len(outcomes) != 1:
        raise click.UsageError("Give one of --keep, --exception, --amend, --dismiss, --defer and --undo.")
    outcome = outcomes[0]
    parts = {name: options[name] for name in Rewording.__struct_fields__ if options[name] not in (None, ())}
    if outcome != "amend" and parts.keys() - {"paths"}:
        raise click.UsageError("--title, --rationale, --alternative and --constraint go with --amend.")
    if outcome not in ("amend", "exception") and parts:
        raise click.UsageError("--path goes with --exception or --amend.")
    side = options[outcome] if isinstance(options[outcome], str) else None
    return Resolve(conflict_id, outcome, side, note, Rewording(**parts))


def _send(request: Resolve, *, may_ask: bool) -> SettledConflict:
    if request.outcome == "exception" and may_ask:
        return rule_asking_for_paths(request)
    if request.outcome == "amend" and request.rewording == Rewording():
        if not may_ask:
            raise click.UsageError(
                "Give the new words with --title, --rationale, --path, --alternative or --constraint."
            )
        request = replace(request, rewording=ask_for_rewording(request.keep or ""))
    return call(request)


def _print_result(conflict: SettledConflict) -> None:
    print_conflicts([conflict])
    if conflict.effect:
        say(conflict.effect)
    is_personal = call(ShowDecision(conflict.a, counts_breaches=False)).personal
    if not is_personal and keeps_records_in_git():
        say("Commit .axiom/, so that the ruling reaches the team.")
    warn([conflict.dropped])
    warn_if_unaccepted([conflict.a, conflict.b])
    if conflict.built_on_loser:
        say(f"This code is still built on {conflict.loser}, and is now job {conflict.job}:", bold=True)
        print_violations(conflict.built_on_loser)
