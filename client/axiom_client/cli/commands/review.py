from collections.abc import Callable
from functools import partial

import click

from axiom_client.cli.commands.memory import show_memory
from axiom_client.cli.output import can_ask, json_option, print_json, say, warn
from axiom_client.cli.tables import print_conflicts, print_decisions, print_side_by_side
from axiom_client.connection import call
from axiom_client.protocol.capture import DecideProposal, Proposal
from axiom_client.protocol.decision_requests import Agenda, Decide, GetAgenda, Merge, Resolve, ShowDecision
from axiom_client.protocol.decisions import ConflictInfo, DecisionInfo
from axiom_client.protocol.memories import ChangeMemory, MemoryInfo
from axiom_client.text import one_line


def _choose(choices: dict[str, str]) -> str:
    say("  ".join(f"[{key}] {meaning}" for key, meaning in (choices | {"s": "skip", "q": "quit"}).items()))
    choice: str = click.prompt(
        "Choice", type=click.Choice([*choices, "s", "q"], case_sensitive=False), show_choices=False
    )
    if choice == "q":
        raise click.exceptions.Exit
    return choice


def _show_pair(heading: str, pair: ConflictInfo) -> None:
    say(f"\n{heading} {pair.id}: {one_line(pair.reason)}", bold=True)
    print_side_by_side({"A  ": call(ShowDecision(pair.a)), "B  ": call(ShowDecision(pair.b))})


def _settle(conflict: ConflictInfo) -> None:
    _show_pair("Conflict", conflict)
    choice = _choose({"a": "keep A", "b": "keep B", "d": "dismiss: keep both", "l": "decide later"})
    if choice != "s":
        note = click.prompt("Note (Enter for none)", default="", show_default=False)
        keep = {"a": conflict.a, "b": conflict.b}.get(choice)
        settled = call(Resolve(conflict.id, "keep" if keep else "dismiss" if choice == "d" else "defer", keep, note))
        say(f"It is {settled.state}. `axiomctl resolve {settled.id} --undo` takes that back.", colour="green")
        warn([settled.leftovers])


def _merge(pair: ConflictInfo) -> None:
    _show_pair("Possible duplicate", pair)
    choice = _choose({"a": "merge under A's title", "b": "merge under B's title", "d": "keep both"})
    if choice == "d":
        call(Resolve(pair.id, "dismiss"))
    elif choice != "s":
        say(f"Merged as {call(Merge(pair.id, pair.a if choice == 'a' else pair.b)).id}.", colour="green")


def _decide(proposal: DecisionInfo) -> None:
    say("\nProposal", bold=True)
    print_side_by_side({"": call(ShowDecision(proposal.id))})
    if (choice := _choose({"y": "approve", "n": "reject"})) != "s":
        say(f"It is {call(Decide(proposal.id, 'active' if choice == 'y' else 'rejected')).status}.", colour="green")


def _approve(proposal: Proposal) -> None:
    _show_proposal(proposal)
    if (choice := _choose({"y": "approve", "n": "reject"})) != "s":
        made = call(DecideProposal(proposal.id, choice == "y"))
        say(f"Recorded as {made}." if made else "It will not be proposed again.", colour="green")


def _show_proposal(proposal: Proposal) -> None:
    say(f"\nProposed {proposal.kind} {proposal.id}: {one_line(proposal.draft.title)}", bold=True)
    say(f"  From {one_line(proposal.draft.origin)}: “{one_line(proposal.quote)}”")
    if rule := proposal.rule:
        say(f"  The guard would {rule.action}: {one_line(', '.join((*rule.commands, *rule.paths, *rule.read_only)))}")


def _at_commit(conflicts: list[ConflictInfo]) -> None:
    """The commit goes ahead whatever the answers are."""
    for conflict in conflicts:
        say(
            f"\n“{one_line(conflict.a_title)}” against “{one_line(conflict.b_title)}”. {one_line(conflict.reason)}",
            bold=True,
        )
        choice = click.prompt(
            "[r] Resolve  [d] Defer  [i] Ignore for now", type=click.Choice("rdi"), default="i", show_choices=False
        )
        if choice == "r":
            _settle(conflict)
        elif choice == "d":
            call(Resolve(conflict.id, "defer"))
        if choice != "i":
            say("Any ruling is a new file under .axiom/, for your next commit.")


def _merge_memories(pair: tuple[MemoryInfo, MemoryInfo]) -> None:
    say("\nSimilar memories", bold=True)
    for memory in pair:
        show_memory(memory)
    choice = _choose({"a": "merge into the first", "b": "merge into the second", "d": "keep both"})
    if choice != "s":
        kept, other = pair[::-1] if choice == "b" else pair
        call(ChangeMemory(kept.id, "separate" if choice == "d" else "merge", other.id))


def _verify(memory: MemoryInfo) -> None:
    say("\nDoes this still hold?", bold=True)
    show_memory(memory)
    if (choice := _choose({"y": "yes", "n": "no: retire it"})) != "s":
        call(ChangeMemory(memory.id, "verify" if choice == "y" else "retire"))


def _steps(agenda: Agenda) -> dict[str, Callable[[], None]]:
    """What to ask of each item, by its id."""
    return {
        **{each.id: partial(_settle, each) for each in agenda.conflicts},
        **{each.id: partial(_merge, each) for each in agenda.duplicates},
        **{each.id: partial(_decide, each) for each in agenda.proposals},
        **{each.id: partial(_approve, each) for each in agenda.captured},
        **{pair[0].id + pair[1].id: partial(_merge_memories, pair) for pair in agenda.similar_memories},
        **{each.id: partial(_verify, each) for each in agenda.due_memories},
    }


def _print(agenda: Agenda) -> None:
    print_conflicts(agenda.conflicts)
    for pair in agenda.duplicates:
        say(
            f"Possible duplicate {pair.id}: {pair.a} “{one_line(pair.a_title)}” and {pair.b} “{one_line(pair.b_title)}”"
        )
    if agenda.proposals:
        print_decisions(agenda.proposals)
    for proposal in agenda.captured:
        _show_proposal(proposal)
    for first, second in agenda.similar_memories:
        say(f"Similar memories: {first.id} “{one_line(first.title)}” and {second.id} “{one_line(second.title)}”")
    for memory in agenda.due_memories:
        say(f"Due for review: {memory.id} “{one_line(memory.title)}”")
    say("Run `axiomctl review` on a terminal to go through them.")


@click.command("review")
@click.option("--deferred", is_flag=True, help="Also the conflicts that were put off.")
@click.option("--committing", is_flag=True, hidden=True)
@json_option
def command(deferred: bool, committing: bool, as_json: bool) -> None:
    """Go through conflicts, duplicates, proposals and old memories.

    Without a terminal it lists them.
    """
    agenda, seen = call(GetAgenda(deferred)), set[str]()
    if as_json:
        print_json(agenda)
    elif committing:
        _at_commit(agenda.conflicts)
    elif not _steps(agenda):
        say("Nothing is waiting for you.")
    elif not can_ask():
        _print(agenda)
    else:
        # Fetched again after each answer, since one ruling can end other conflicts.
        while step := next(((key, ask) for key, ask in _steps(agenda).items() if key not in seen), None):
            seen.add(step[0])
            step[1]()
            agenda = call(GetAgenda(deferred))
