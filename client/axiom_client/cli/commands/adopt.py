import sys

import click

from axiom_client.cli.import_report import print_disagreements, print_ways_to_adopt
from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.progress import call_showing_progress
from axiom_client.cli.tables import print_table
from axiom_client.protocol.adoption import Adopt, Adoption, JudgedAdoption, RuleInfo, RuleState
from axiom_client.text import one_line

_COLUMNS: dict[RuleState, str] = {
    "enforced": "ENFORCED",
    "reader": "A READER'S",
    "ready": "READY",
    "left": "LEFT",
    "skipped": "SKIPPED",
}
_NO_FILE = "Other decisions"


@click.command("adopt")
@click.option("--judge", is_flag=True, help="First have the judge adopt what is left, within its daily cap.")
@click.option("-v", "--verbose", is_flag=True, help="List each rule.")
@json_option
def command(judge: bool, verbose: bool, as_json: bool) -> None:
    """Show how much of each rule file is enforced, and what is left.

    It reads the rule files again, and also shows which rules contradict each other and where today's code breaks one.
    READY statements have a derived check, and need only approval. Exits 1 if it finds a contradiction or a breach, a
    file cannot be read, or the judge could not finish.
    """
    adoption = call_showing_progress(Adopt(judge))
    if as_json:
        print_json(adoption)
    else:
        _print_adoption(adoption, verbose=verbose)
    found = adoption.disagreements
    has_stopped = adoption.judged is not None and adoption.judged.stopped
    if found.conflicts or found.proposals or found.code or adoption.unreadable or has_stopped:
        sys.exit(1)


def _print_adoption(adoption: Adoption, *, verbose: bool) -> None:
    if adoption.judged:
        _print_judged(adoption.judged)
    warn(f"Could not read {problem}" for problem in adoption.unreadable)
    for folder in adoption.unimported:
        say(f"The ADRs in {folder} are not imported yet. Run `axiomctl import {folder}`.", colour="yellow")
    if not adoption.sources:
        say("There is no rule file here, such as CLAUDE.md or AGENTS.md, and no decision.")
        return
    rows = [
        (source.path or _NO_FILE, *(f"{source.count(state):,}" for state in _COLUMNS)) for source in adoption.sources
    ]
    print_table(("SOURCE", *_COLUMNS.values()), rows, wrapped="SOURCE")
    rules = [rule for source in adoption.sources for rule in source.rules]
    if verbose and rules:
        say()
        print_table(("FROM", "ID", "STATE", "ENFORCEMENT", "TITLE"), list(map(_row_for, rules)), wrapped="TITLE")
    for rule in rules:
        if rule.source_change and rule.source_change.state == "reworded":
            say(f"To look at in `axiomctl review`: {rule.id} “{rule.title}”: {rule.source_change}", colour="yellow")
    print_disagreements(adoption.disagreements, verbose=verbose)
    unfinished = [rule for rule in rules if rule.state in ("ready", "left")]
    if unfinished:
        say(f"\nNot yet held: {len(unfinished):,}. `axiomctl adopt --verbose` lists each rule.")
        print_ways_to_adopt(has_proposals=any(rule.is_proposal for rule in unfinished))


def _row_for(rule: RuleInfo) -> tuple[str, ...]:
    return rule.origin, rule.id, _COLUMNS[rule.state].lower(), rule.enforcement, rule.title


def _print_judged(judged: JudgedAdoption) -> None:
    for line in judged.lines:
        say(one_line(line))
    if judged.lines:
        say(f"`axiomctl undo --session {judged.session}` takes back what the judge recorded.\n")
    if judged.stopped:
        warn([f"The judge stopped: {judged.stopped} Run this again to go on."])
