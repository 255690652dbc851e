"""What `approve` and `reject` share: their arguments, and the report of what they did."""

from collections import Counter
from collections.abc import Callable

import click

from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.commit_hint import keeps_records_in_git
from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.records import print_conflicts
from axiom_client.connection import call
from axiom_client.protocol.adoption import AllDecided, DecideAll
from axiom_client.text import counted

# Each derived check is proved before it is saved.
_REPLY_SECONDS = 600.0
_MOST_LISTED = 20
_OUTCOMES = {
    "approved": "Approved",
    "rejected": "Rejected",
    "withdrawn": "Withdrawn",
    "reworded": "Reworded",
    "kept": "Kept as it was",
}


def choosing_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the arguments that say which proposals it is about."""
    function = json_option(function)
    function = click.option("--all", "takes_all", is_flag=True, help="Every waiting proposal.")(function)
    source_help = "Those from this file or folder, or from a source that `review` names."
    function = click.option("--source", default="", metavar="PATH", help=source_help)(function)
    return click.argument("ids", metavar="[ID]...", nargs=-1)(function)


def decide(request: DecideAll, *, as_json: bool = False) -> None:
    """Send a person's answer, and print what came of it."""
    if [bool(request.ids), bool(request.source), request.all].count(True) != 1:
        raise click.UsageError("Give IDs, --source or --all, and only one of them.")
    result = call(request, seconds=_REPLY_SECONDS)
    if as_json:
        print_json(result)
    else:
        _print_result(result)


def _print_result(result: AllDecided) -> None:
    is_long = len(result.decided) > _MOST_LISTED
    for decided in result.decided:
        if decided.checks or not is_long:
            held = ", with a check" if decided.checks else ""
            say(f"{_OUTCOMES[decided.outcome]}{held}: {decided.record or decided.id}  {decided.title}")
    if len(result.decided) > 1:
        outcomes = Counter(decided.outcome for decided in result.decided)
        summary = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items())
        say(f"In all: {summary}.", colour="green")
        if outcomes["approved"]:
            next_step = " Commit .axiom/." if keeps_records_in_git() else ""
            say(f"`axiomctl adopt` shows which are enforced. For more, tell your agent “adopt our rules”.{next_step}")
    elif not result.decided:
        say("No proposal is waiting. `axiomctl adopt` reads the rule files.")
    if result.left:
        say(f"Left for `axiomctl review`: {counted(result.left, 'replacement, rewording or skipped statement')}.")
    warn(note for decided in result.decided for note in decided.notes)
    loosened = [decided.record for decided in result.decided if decided.outcome == "reworded"]
    warn_if_unaccepted([*loosened, *(old_id for decided in result.decided for old_id in decided.supersedes)])
    if result.conflicts:
        say()
        print_conflicts(result.conflicts)
