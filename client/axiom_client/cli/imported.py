"""Printing what an import did, and where its records disagree."""

from collections import Counter, defaultdict

from axiom_client.cli.output import say, warn
from axiom_client.cli.tables import print_conflicts, print_table
from axiom_client.protocol.exchange import Disagreements, ImportReport, Taken
from axiom_client.text import counted, one_line

_MOST_SHOWN = 10


def _summary(kind: str, items: list[Taken]) -> str:
    statuses = Counter(each.status for each in items if each.status and not kind.startswith(("proposed", "rule")))
    counts = [
        ", ".join(f"{count:,} {name}" for name, count in each.most_common())
        for each in (statuses, Counter(e.change for e in items))
    ]
    return f"{counted(len(items), kind)}{f' ({counts[0]})' * bool(statuses)}: {counts[1]}"


def _first(lines: list[str], *, whole: bool) -> list[str]:
    return (
        lines
        if whole or len(lines) <= _MOST_SHOWN
        else [*lines[:_MOST_SHOWN], f"  and {len(lines) - _MOST_SHOWN:,} more; --verbose lists them"]
    )


def print_report(report: ImportReport, *, verbose: bool) -> None:
    if verbose and report.taken:
        rows = ((f"{e.path}{f':{e.line}' * bool(e.line)}", e.kind, e.status, e.change, e.title) for e in report.taken)
        print_table(("FROM", "KIND", "STATUS", "CHANGE", "TITLE"), rows, wrapped="TITLE")
    kinds = defaultdict(list)
    for each in report.taken:
        kinds[each.kind].append(each)
    sources = one_line(", ".join(f"{each.path} ({each.format})" for each in report.sources), 600)
    say(f"{'A dry run, which changed nothing. ' * report.dry_run}From {sources}:", bold=True)
    for line in [_summary(kind, items) for kind, items in kinds.items()] or ["Nothing to take."]:
        say(f"  {line}")
    for line in _first([f"  Skipped {each}" for each in report.skipped], whole=verbose):
        say(line)
    warn([*report.warnings, *(f"Could not read {each}" for each in report.unreadable)])
    if not report.dry_run:
        _print_disagreements(report.disagreements, whole=verbose)
        if any(each.kind.startswith("proposed") and each.status == "waiting" for each in report.taken):
            say("Proposals bind nobody until you approve them in `axiomctl review`.")


def _print_disagreements(found: Disagreements, *, whole: bool) -> None:
    if found.conflicts or found.proposals:
        say("\nThese contradict each other:", bold=True)
        print_conflicts(found.conflicts[: None if whole else _MOST_SHOWN])
    if len(found.conflicts) > _MOST_SHOWN:
        say(f"`axiomctl conflicts` lists all {len(found.conflicts):,}.")
    for line in _first([f"  {one_line(each)}" for each in found.proposals], whole=whole):
        say(line)
    if found.code:
        say("\nThe code disagrees:", bold=True)
    lines = [
        one_line(
            f"{e.origin or e.id} (“{one_line(e.title, 70)}”) rejects {e.what}; it is in "
            f"{counted(len(e.files), 'file')}, such as {e.files[0]}"
        )
        for e in found.code
    ]
    for line in _first([f"  {each}" for each in lines], whole=whole):
        say(line)
    if not (found.conflicts or found.proposals or found.code or found.caveat):
        say("The rules found no contradiction among them or with the code. Agents review the rest as they work.")
    warn([found.caveat])
