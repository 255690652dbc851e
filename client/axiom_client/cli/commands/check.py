import sys

import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.progress import call_showing_queue
from axiom_client.cli.records import print_conflicts
from axiom_client.protocol.decision_requests import Check
from axiom_client.text import counted


@click.command("check")
@click.option("--all", "everything", is_flag=True, help="Check every decision again, not only the new and changed.")
@click.option("--model", metavar="NAME", help="The model that the judge asks, for this check only.")
@json_option
def command(everything: bool, model: str | None, as_json: bool) -> None:
    """Finish all queued work and report open conflicts.

    Reviews that only this machine has, such as the judge's, are written to `.axiom/reviews/`.
    Exits 1 while a conflict is open, a record cannot be read, or part of the work could not be done.
    """
    report = call_showing_queue(Check(everything, model))
    unchecked = [*report.problems, *report.incomplete]
    if as_json:
        print_json(report)
    else:
        print_conflicts(report.conflicts)
        summary = counted(len(report.conflicts), "open conflict")
        if unchecked:
            summary += " in what could be checked"
        say(f"{summary}. Decisions: {report.tally}.")
        if report.with_teammates:
            others = counted(report.with_teammates, "conflict")
            say(f"`axiomctl conflicts` also shows {others} with teammates' unmerged decisions, which fail nothing.")
        if report.reviews_written:
            say(f"Wrote {counted(report.reviews_written, 'review')} to .axiom/reviews/, to commit for the team.")
    warn(unchecked)
    if report.conflicts or unchecked:
        sys.exit(1)
