import sys
from typing import BinaryIO

import click

from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.progress import spinner
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.errors import UsageError
from axiom_client.protocol.checks import (
    BACKTEST_COMMITS,
    MAX_CHECK_BYTES,
    BacktestChecks,
    CheckInfo,
    CheckList,
    ListChecks,
    ProveChecks,
    RemoveCheck,
    SaveCheck,
)
from axiom_client.text import counted

# A backtest reads all of the project's code before it answers.
_REPLY_SECONDS = 3600.0


@click.group("checks")
def command() -> None:
    """List, prove, add and remove the checks that enforce decisions."""


@command.command("list")
@click.argument("decision_id", metavar="[DECISION]", default="")
@json_option
def list_(decision_id: str, as_json: bool) -> None:
    """List the checks, with how often each has stopped something and been overridden, and the waivers."""
    listing = call(ListChecks(decision_id))
    if as_json:
        print_json(listing.checks)
    else:
        _print_listing(listing)
    warn(listing.problems)


def _print_listing(listing: CheckList) -> None:
    if listing.checks:
        rows = [_row_for(check) for check in listing.checks]
        print_table(("ID", "KIND", "STATE", "STOPS", "OVERRIDES", "DECISION", "TITLE"), rows, wrapped="TITLE")
    else:
        say("No checks yet. Ask your agent to call add_check, or run `axiomctl checks add FILE`.")
    for waiver in listing.waivers:
        say(f"{waiver.decision} is waived in {waiver}")


def _row_for(check: CheckInfo) -> tuple[str, ...]:
    return check.id, check.kind, _state_of(check), str(check.stops), str(check.overrides), check.decision, check.title


def _state_of(check: CheckInfo) -> str:
    if not check.is_in_force:
        return "not in force"
    return check.concern or check.enforcement


@command.command("test")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@json_option
def test(ids: tuple[str, ...], as_json: bool) -> None:
    """Run the examples of these checks, or of all that are in force.

    Nothing is executed. Exits 1 if an example fails, or a check's file cannot be read.
    """
    proofs = call(ProveChecks(ids), seconds=_REPLY_SECONDS)
    failed = sum(len(proof.failures) for proof in proofs.checks)
    if as_json:
        print_json(proofs)
    else:
        for proof in proofs.checks:
            for failure in proof.failures:
                say(f"{proof.file}: {failure}", colour="red")
        examples = sum(proof.examples for proof in proofs.checks)
        say(f"{counted(examples, 'example')} of {counted(len(proofs.checks), 'check')}, {failed:,} failed.")
    warn(proofs.problems)
    if failed or proofs.problems:
        sys.exit(1)


@command.command("backtest")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--commits", type=click.IntRange(0), default=BACKTEST_COMMITS, show_default=True, help="How many to try.")
@json_option
def backtest(ids: tuple[str, ...], commits: int, as_json: bool) -> None:
    """Show what these checks, or all that are in force, find in today's files and the latest commits.

    Exits 1 if they find anything, or a file could not be checked.
    """
    with spinner("Reading the code and its history"):
        backtests = call(BacktestChecks(ids, commits), seconds=_REPLY_SECONDS)
    if as_json:
        print_json(backtests)
    elif not backtests:
        say("No check is in force.")
    else:
        for result in backtests:
            say(f"{result.id} ({result.kind})", bold=True)
            for line in result.lines() or ["No file or commit can show what it would stop."]:
                say(f"  {line}")
    if any(result.hits or result.commits_stopped or result.unchecked for result in backtests):
        sys.exit(1)


@command.command("add")
@click.argument("file", type=click.File("rb"))
@click.option("--decision", "decision_id", metavar="ID", default="", help="The decision, if the file names none.")
@json_option
def add(file: BinaryIO, decision_id: str, as_json: bool) -> None:
    """Prove the check in FILE, or - for standard input, and save it in .axiom/checks/.

    With an `id:` line, it amends that check. Exits 1, saving nothing, if an example fails.
    """
    request = SaveCheck(_text_of(file), decision_id, click.format_filename(file.name))
    with spinner("Trying the check"):
        saved = call(request, seconds=_REPLY_SECONDS)
    if as_json:
        print_json(saved)
    else:
        say("\n".join(saved.lines()))
    if saved.outcome == "amended":
        warn_if_unaccepted([saved.decision])
    if saved.outcome == "refused":
        sys.exit(1)


def _text_of(file: BinaryIO) -> str:
    content = file.read(MAX_CHECK_BYTES + 1)
    name = click.format_filename(file.name)
    if len(content) > MAX_CHECK_BYTES:
        raise UsageError(f"{name} is over the limit of {MAX_CHECK_BYTES >> 10} KB. Shorten it.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{name} is not UTF-8. Save it as UTF-8.") from error


@command.command("remove")
@click.argument("check_id", metavar="ID")
@json_option
def remove(check_id: str, as_json: bool) -> None:
    """Delete a check. An agent may remove only its own uncommitted check."""
    removed = call(RemoveCheck(check_id))
    if as_json:
        print_json(removed)
    else:
        say(f"Removed {removed.file}.")
    warn_if_unaccepted([removed.decision] if removed.is_in_force else [])
