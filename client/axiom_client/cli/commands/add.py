from typing import Any, BinaryIO, get_args

import click
from msgspec.structs import replace

from axiom_client.cli.jsonl import Line, read_drafts
from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.progress import progress_bar
from axiom_client.cli.tables import print_conflicts
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import AddDecisions, Added
from axiom_client.protocol.decisions import DecisionType, Draft, Enforcement, Forbids
from axiom_client.text import counted, one_line

# Other clients' writes get their turn between two batches.
_BATCH_DECISIONS = 200
_MOST_CONFLICTS_SHOWN = 10


@click.command("add")
@click.argument("title", required=False)
@click.option("-r", "--rationale", help="Why.")
@click.option(
    "-a", "--alternative", "alternatives", multiple=True, help="An option rejected: 'name' or 'name: why not'."
)
@click.option("-c", "--constraint", "constraints", multiple=True, help="Something that must stay true.")
@click.option("-p", "--path", "paths", multiple=True, help="A gitignore-style glob, from the project's root.")
@click.option("--type", type=click.Choice(get_args(DecisionType), case_sensitive=False), help="[default: technical]")
@click.option(
    "--enforcement", type=click.Choice(get_args(Enforcement), case_sensitive=False), help="[default: advisory]"
)
@click.option("--confidence", type=click.FloatRange(0, 1), help="From 0 to 1.")
@click.option("--supersedes", multiple=True, metavar="ID", help="A decision that this one replaces.")
@click.option(
    "--forbid", "forbids", multiple=True, metavar="KIND:VALUE", help="A package, import, command, path or pattern."
)
@click.option(
    "--from", "source", type=click.File("rb"), help="Read decisions from a JSONL file, or - for standard input."
)
@json_option
def command(source: BinaryIO | None, as_json: bool, **options: Any) -> None:
    """Record a decision, or many from a file.

    Options that take lists may be repeated. A decision that is already recorded is not added again.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if (source and given) or (not source and "title" not in given):
        raise click.UsageError("Give either a TITLE with its options, or --from FILE.")
    if "forbids" in given:
        given["forbids"] = _forbids(given["forbids"])
    added = _add_all(read_drafts(source, source.name)) if source else call(AddDecisions([Draft(**given)]))
    if as_json:
        print_json(added)
        return
    if source:
        new = sum(each.new for each in added)
        say(
            f"Added {counted(new, 'decision')}"
            + (f"; {len(added) - new:,} already recorded." if new < len(added) else ".")
        )
    else:
        verb = "Added" if added[0].new else f"Already recorded ({added[0].status}) as"
        say(f"{verb} {added[0].id}  {one_line(added[0].title)}")
        if added[0].derived.bans:
            say(f"Enforced ({added[0].enforcement}): {added[0].derived}")
    warn(f"A secret in {each.id} was redacted." for each in added if each.redacted)
    if alike := {pair.id for each in added for pair in each.duplicates}:
        say(f"{counted(len(alike), 'near-duplicate')} linked. `axiomctl review` offers to merge.")
    conflicts = list({conflict.id: conflict for each in added for conflict in each.conflicts}.values())
    if len(conflicts) > _MOST_CONFLICTS_SHOWN:
        say(f"{counted(len(conflicts), 'conflict')} found. See `axiomctl conflicts`.", colour="red")
    elif conflicts:
        say()
        print_conflicts(conflicts)


def _forbids(items: tuple[str, ...]) -> Forbids:
    kinds: dict[str, tuple[str, ...]] = dict.fromkeys(Forbids.__struct_fields__, ())
    for kind, _, value in (item.partition(":") for item in items):
        if (name := f"{kind.removesuffix('s')}s") not in kinds or not value:
            raise click.UsageError(
                "--forbid takes package:NAME, import:NAME, command:WORDS, path:GLOB or pattern:REGEX."
            )
        kinds[name] += (value,)
    return Forbids(**kinds)


def _add_all(lines: list[Line]) -> list[Added]:
    local = {line.old_id for line in lines} - {""}
    outside = [replace(line.draft, supersedes=tuple(set(line.draft.supersedes) - local)) for line in lines]
    call(AddDecisions(outside, validate_only=True, labels=tuple(line.label for line in lines)))
    new_ids: dict[str, str] = {}
    added: dict[str, Added] = {}
    with progress_bar() as bar:
        task = bar.add_task("Recording", total=len(lines))
        for batch in _batches(lines, local):
            drafts = [
                replace(e.draft, supersedes=tuple(new_ids.get(old, old) for old in e.draft.supersedes)) for e in batch
            ]
            try:
                results = call(AddDecisions(drafts, labels=tuple(line.label for line in batch)))
            except AxiomError as error:
                raise AxiomError(
                    f"{error} {len(added):,} of {len(lines):,} are in; run the command again for the rest."
                ) from error
            for line, result in zip(batch, results, strict=True):
                new_ids[line.old_id], added[line.label] = result.id, result
            bar.advance(task, len(batch))
    return [added[line.label] for line in lines]


def _batches(lines: list[Line], local: set[str]) -> list[list[Line]]:
    """In the file's order, except that a decision follows, in a later batch, each one in the file that it supersedes."""
    batches: list[list[Line]] = []
    placed: set[str] = set()
    while lines:
        blocked = {line.label for line in lines if (set(line.draft.supersedes) & local) - placed}
        ready, lines = [e for e in lines if e.label not in blocked], [e for e in lines if e.label in blocked]
        if not ready:
            raise click.UsageError(f"{lines[0].label}: `supersedes` goes round in a circle. Break it.")
        batches += [ready[start : start + _BATCH_DECISIONS] for start in range(0, len(ready), _BATCH_DECISIONS)]
        placed |= {line.old_id for line in ready}
    return batches
