"""The parts of `axiomctl review` that go through proposals, a source at a time, and through reworded rules."""

import re
from typing import get_args

import click
from msgspec.structs import replace

from axiom_client.cli import editing
from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.deciding import decide
from axiom_client.cli.output import choose, say, warn
from axiom_client.connection import call
from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.adoption import DecideAll, GetEditable
from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.decision_requests import Decide, GetAgenda
from axiom_client.protocol.decisions import DecisionInfo, Enforcement
from axiom_client.text import counted, one_line

_MENU = "[y] approve all  [n] reject all  [y 1-3 7] or [n 2] only those  [e 4] edit  [s] skip  [q] quit"
_ANSWER = re.compile(r"([ynesq])([\d\s,-]*)")
_RANGE = re.compile(r"(\d{1,9})(?:\s*-\s*(\d{1,9}))?")


def by_source(proposals: list[Proposal]) -> dict[str, list[Proposal]]:
    groups: dict[str, list[Proposal]] = {}
    for proposal in proposals:
        groups.setdefault(proposal.source, []).append(proposal)
    return groups


def print_group(source: str, proposals: list[Proposal]) -> None:
    _print_numbered(source, dict(enumerate(proposals, start=1)))


def _print_numbered(source: str, numbered: dict[int, Proposal]) -> None:
    say(f"\nFrom {one_line(source) or 'elsewhere'}: {counted(len(numbered), 'proposal')}", bold=True)
    for number, proposal in numbered.items():
        _print_proposal(number, proposal)


def _print_proposal(number: int, proposal: Proposal) -> None:
    draft = proposal.draft
    kind = draft.enforcement if proposal.kind == "decision" else proposal.kind
    held = ", with a check" if proposal.checks else ""
    say(f"{number:>3}. {proposal.id} ({kind}{held}): {draft.title_with_scope()}")
    if not draft.stated_in:
        say(f"     From {one_line(draft.origin)}: “{one_line(proposal.quote)}”")
    if rule := proposal.rule:
        say(f"     The guard would {rule.action}: {one_line(', '.join(rule.commands + rule.paths + rule.read_only))}")
    if proposal.skipped:
        say(f"     An agent took it for no rule: {one_line(proposal.skipped)}", colour="yellow")


def review_source(source: str) -> None:
    """Ask about one source's proposals until none is left. Each keeps its number meanwhile."""
    numbered = dict(enumerate(_waiting_from(source), start=1))
    _print_numbered(source, numbered)
    while numbered:
        say(_MENU)
        try:
            action, chosen = _read_answer(click.prompt("Choice"), numbered)
            if action == "q":
                raise click.exceptions.Exit
            if action == "s":
                return
            _act(action, chosen or numbered, is_whole_group=not chosen)
        except AxiomError as error:
            warn([error])
            continue
        waiting = {proposal.id: proposal for proposal in _waiting_from(source)}
        numbered = {number: waiting[old.id] for number, old in numbered.items() if old.id in waiting}
        if action == "e":
            for number in chosen:
                _print_proposal(number, numbered[number])
        elif numbered:
            say(f"{len(numbered):,} left from {one_line(source)}.")


def _waiting_from(source: str) -> list[Proposal]:
    return by_source(call(GetAgenda()).captured).get(source, [])


def _read_answer(text: str, numbered: dict[int, Proposal]) -> tuple[str, dict[int, Proposal]]:
    """Return the letter that the person typed, and the proposals that they numbered. Raises UsageError."""
    answer = _ANSWER.fullmatch(text.strip().lower())
    if answer is None:
        raise UsageError("Type one of those letters, with any numbers after it.")
    action, numbers = answer.groups()
    chosen = {}
    for first, last in _RANGE.findall(numbers):
        in_range = {number: each for number, each in numbered.items() if int(first) <= number <= int(last or first)}
        if not in_range:
            raise UsageError(f"No waiting proposal has the number {first}.")
        chosen.update(in_range)
    if numbers.strip() and not chosen:
        raise UsageError("Type numbers, such as 2 or 4-7.")
    if action == "e" and not chosen:
        if len(numbered) > 1:
            raise UsageError("Say which to edit, as in `e 4`.")
        chosen = numbered
    return action, chosen


def _act(action: str, chosen: dict[int, Proposal], *, is_whole_group: bool) -> None:
    if action == "e":
        for proposal in chosen.values():
            _edit_in_place(proposal.id)
        return
    passes_over_skipped = is_whole_group and action == "y"
    ids = tuple(proposal.id for proposal in chosen.values() if not (passes_over_skipped and proposal.skipped))
    if not ids:
        raise UsageError("An agent took those that are left for no rule. To approve one, give its number.")
    decide(DecideAll(action == "y", ids))


def _edit_in_place(record_id: str) -> None:
    editable = call(GetEditable(record_id))
    content = editable.content
    title = _ask_starting_from("Title", content.title)
    paths = _ask_for_paths(content.paths)
    strengths = click.Choice(get_args(Enforcement), case_sensitive=False)
    enforcement = click.prompt("Enforcement", type=strengths, default=content.enforcement)
    editing.save(editable, replace(content, title=title, paths=paths, enforcement=enforcement))


def _ask_for_paths(paths: tuple[str, ...]) -> tuple[str, ...]:
    shown = " ".join(paths) or "*"
    answer = _ask_starting_from("Paths, with spaces between (* for everywhere)", shown)
    if answer == shown:  # Splitting would break a path that has a space.
        return paths
    return tuple(glob for glob in answer.split() if glob != "*")


def _ask_starting_from(label: str, text: str) -> str:
    """Ask for a line. Enter keeps `text`, and the up arrow brings it to the cursor to be changed."""
    import readline  # Importing it gives `input` its editing keys.

    readline.add_history(text)
    answer: str = click.prompt(f"{label} [{one_line(text, 300)}] (↑ to change it)", default=text, show_default=False)
    return answer.strip()


def print_rewording(decision: DecisionInfo) -> None:
    say(f"\nReworded: {decision.id} “{decision.title_with_scope()}”", bold=True)
    say(f"  {decision.source_change}")


def review_rewording(decision: DecisionInfo) -> None:
    print_rewording(decision)
    choice = choose({"y": "take the new words", "n": "keep the decision as it is", "e": "edit it", "r": "retire it"})
    try:
        if choice == "r":
            call(Decide(decision.id, "retired"))
            warn_if_unaccepted([decision.id])
        elif choice:
            if choice == "e":
                _edit_in_place(decision.id)
            decide(DecideAll(choice == "y", (decision.id,)))
    except AxiomError as error:  # The other items can still be reviewed.
        warn([error])
