from collections.abc import Callable
from functools import partial

import click

from axiom_client.cli import proposal_review
from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.output import can_ask, choose, json_option, print_json, say, warn
from axiom_client.cli.reconciling import ask_for_rewording, rule_asking_for_paths
from axiom_client.cli.records import print_conflicts, print_decisions, print_memory
from axiom_client.cli.side_by_side import print_side_by_side
from axiom_client.connection import call
from axiom_client.errors import UsageError
from axiom_client.protocol.checks import CheckInfo, RemoveCheck
from axiom_client.protocol.coordination import SettledConflict
from axiom_client.protocol.decision_requests import Agenda, Decide, GetAgenda, Merge, Resolve, ShowDecision
from axiom_client.protocol.decisions import ConflictInfo, DecisionInfo, Settlement
from axiom_client.protocol.memories import ChangeMemory, MemoryInfo
from axiom_client.text import one_line


@click.command("review")
@click.option("--deferred", is_flag=True, help="Also the conflicts that a person put off.")
@click.option("--committing", is_flag=True, hidden=True)
@json_option
def command(deferred: bool, committing: bool, as_json: bool) -> None:
    """Go through conflicts, duplicates, proposals, reworded rules, old memories and noisy checks.

    Without a terminal it lists them.
    """
    agenda = call(GetAgenda(deferred))
    if as_json:
        print_json(agenda)
    elif committing:
        for conflict in agenda.conflicts:
            if conflict.state == "open" and not conflict.proposal:
                _review_conflict_at_commit(conflict)
    elif not _reviews_by_id(agenda):
        say("Nothing is waiting for you.")
    elif can_ask():
        _review_all(agenda, deferred)
    else:
        _print_agenda(agenda)


def _reviews_by_id(agenda: Agenda) -> dict[str, Callable[[], None]]:
    """Return the function that asks about each item, by the item's id, in the order of asking."""
    reviews: dict[str, Callable[[], None]] = {}
    for conflict in agenda.conflicts:
        reviews[conflict.id] = partial(_review_conflict, conflict)
    for pair in agenda.duplicates:
        reviews[pair.id] = partial(_review_duplicates, pair)
    for decision in agenda.proposals:
        reviews[decision.id] = partial(_review_proposed_decision, decision)
    for decision in agenda.reworded:
        reviews[decision.id] = partial(proposal_review.review_rewording, decision)
    for source in proposal_review.by_source(agenda.captured):
        reviews[f"from {source}"] = partial(proposal_review.review_source, source)
    for first, second in agenda.similar_memories:
        reviews[first.id + second.id] = partial(_review_similar_memories, first, second)
    for memory in agenda.due_memories:
        reviews[memory.id] = partial(_review_due_memory, memory)
    for check in agenda.checks:
        reviews[check.file] = partial(_review_check, check)
    return reviews


def _review_all(agenda: Agenda, deferred: bool) -> None:
    asked_ids: set[str] = set()
    while True:
        reviews = _reviews_by_id(agenda)
        waiting_ids = [item_id for item_id in reviews if item_id not in asked_ids]
        if not waiting_ids:
            return
        item_id = waiting_ids[0]
        asked_ids.add(item_id)
        review = reviews[item_id]
        review()
        # Fetched again after each answer, since one ruling can end other conflicts.
        agenda = call(GetAgenda(deferred))


def _review_conflict(conflict: ConflictInfo) -> None:
    _print_pair("Conflict", conflict)
    choices = {
        "a": "keep A",
        "b": "keep B",
        "e": "one is an exception",
        "m": "amend one",
        "d": "dismiss: keep both",
        "l": "decide later",
    }
    for loser_pack, key in ((conflict.b_pack, "a"), (conflict.a_pack, "b")):
        if loser_pack:  # A pack's decision gives way only to an exception.
            del choices[key]
    if conflict.set_aside_by:
        say(f"It was {conflict.how_set_aside}", colour="yellow")
        choices = {"c": "confirm that", "o": "overturn that"} | choices
    choice = choose(choices)
    if choice is None:
        return
    try:
        settled = _rule(conflict, choice)
    except UsageError as error:  # The other items can still be reviewed.
        warn([error])
        return
    if settled.effect:
        say(settled.effect)
    if settled.state == "open":
        say(f"It is open: {one_line(settled.reason)}", colour="yellow")
    else:
        say(f"It is {settled.state}. `axiomctl resolve {settled.id} --undo` takes that back.", colour="green")
    warn([settled.dropped, settled.leftovers])
    warn_if_unaccepted([settled.a, settled.b])


def _rule(conflict: ConflictInfo, choice: str) -> SettledConflict:
    """Ask for what else the chosen ruling needs, and send it."""
    if choice == "e":
        side = _ask_for_side(conflict, "Which is the exception")
        return rule_asking_for_paths(Resolve(conflict.id, "exception", side, _ask_for_note()))
    if choice == "m":
        side = _ask_for_side(conflict, "Which to amend")
        rewording = ask_for_rewording(side)
        return call(Resolve(conflict.id, "amend", side, _ask_for_note(), rewording))
    note = _ask_for_note()
    confirmation: Settlement = "dismiss" if conflict.state == "cleared" else "defer"
    rulings = {
        "a": Resolve(conflict.id, "keep", conflict.a, note),
        "b": Resolve(conflict.id, "keep", conflict.b, note),
        "c": Resolve(conflict.id, confirmation, note=note or conflict.note),
        "d": Resolve(conflict.id, "dismiss", note=note),
        "l": Resolve(conflict.id, "defer", note=note),
        "o": Resolve(conflict.id, "undo", note=note),
    }
    return call(rulings[choice])


def _ask_for_side(conflict: ConflictInfo, question: str) -> str:
    letter = click.prompt(question, type=click.Choice(["a", "b"], case_sensitive=False))
    return conflict.a if letter == "a" else conflict.b


def _ask_for_note() -> str:
    note: str = click.prompt("Note (Enter for none)", default="", show_default=False)
    return note


def _review_conflict_at_commit(conflict: ConflictInfo) -> None:
    """Ask briefly, from the git hook. The commit goes ahead whatever the answer is."""
    say(f"\n{conflict.sides}. {one_line(conflict.reason)}", bold=True)
    choice = click.prompt(
        "[r] Resolve: keep one, make an exception or amend  [d] Defer  [i] Ignore for now",
        type=click.Choice("rdi"),
        default="i",
        show_choices=False,
    )
    if choice == "i":
        return
    if choice == "r":
        _review_conflict(conflict)
    else:
        call(Resolve(conflict.id, "defer"))
    say(
        "A ruling is not in this commit, and CI needs it. Add it with `git add .axiom && git commit --amend --no-edit`."
    )


def _review_duplicates(pair: ConflictInfo) -> None:
    _print_pair("Possible duplicate", pair)
    choices = {"a": "merge under A's title", "b": "merge under B's title"}
    if pair.a_pack and pair.b_pack:
        choices = {}
    elif pair.a_pack or pair.b_pack:
        choices = {"p": "keep only the pack's"}
    choice = choose(choices | {"d": "keep both"})
    if choice is None:
        return
    if choice == "d":
        call(Resolve(pair.id, "dismiss"))
        return
    if choice == "p":
        call(Resolve(pair.id, "keep", pair.a if pair.a_pack else pair.b))
        return
    kept_id = pair.a if choice == "a" else pair.b
    merged = call(Merge(pair.id, kept_id))
    say(f"Merged as {merged.id}.", colour="green")


def _review_proposed_decision(decision: DecisionInfo) -> None:
    say("\nProposal", bold=True)
    print_side_by_side({"": call(ShowDecision(decision.id))})
    choice = choose({"y": "approve", "n": "reject"})
    if choice is None:
        return
    decided = call(Decide(decision.id, "active" if choice == "y" else "rejected"))
    say(f"It is {decided.status}.", colour="green")
    warn(decided.dropped)
    warn_if_unaccepted(decided.supersedes)


def _review_similar_memories(first: MemoryInfo, second: MemoryInfo) -> None:
    say("\nSimilar memories", bold=True)
    print_memory(first)
    print_memory(second)
    choice = choose({"a": "merge into the first", "b": "merge into the second", "d": "keep both"})
    if choice == "a":
        call(ChangeMemory(first.id, "merge", second.id))
    elif choice == "b":
        call(ChangeMemory(second.id, "merge", first.id))
    elif choice == "d":
        call(ChangeMemory(first.id, "separate", second.id))


def _review_due_memory(memory: MemoryInfo) -> None:
    say("\nDoes this still hold?", bold=True)
    print_memory(memory)
    choice = choose({"y": "yes", "n": "no: retire it"})
    if choice == "y":
        call(ChangeMemory(memory.id, "verify"))
    elif choice == "n":
        call(ChangeMemory(memory.id, "retire"))


def _review_check(check: CheckInfo) -> None:
    say()
    say(_concern_about(check), bold=True)
    say(f"  To narrow it or mend its paths, edit {check.file}. `axiomctl checks backtest {check.id}` shows its hits.")
    if choose({"r": "remove it"}):
        call(RemoveCheck(check.id))
        warn_if_unaccepted([check.decision])


def _concern_about(check: CheckInfo) -> str:
    concern = "is noisy" if check.concern == "noisy" else "has paths whose files are gone"
    return f"The check {check.id} of {_cite(check.decision, check.title)} {concern} ({check.record})."


def _print_pair(heading: str, pair: ConflictInfo) -> None:
    say(f"\n{heading} {pair.id}: {one_line(pair.reason)}", bold=True)
    print_side_by_side({"A  ": call(ShowDecision(pair.a)), "B  ": call(ShowDecision(pair.b))})


def _print_agenda(agenda: Agenda) -> None:
    print_conflicts(agenda.conflicts)
    for pair in agenda.duplicates:
        a_title, b_title = pair.titles_with_scopes()
        say(f"Possible duplicate {pair.id}: {_cite(pair.a, a_title)} and {_cite(pair.b, b_title)}")
    if agenda.proposals:
        print_decisions(agenda.proposals)
    for decision in agenda.reworded:
        proposal_review.print_rewording(decision)
    for source, proposals in proposal_review.by_source(agenda.captured).items():
        proposal_review.print_group(source, proposals)
    for first, second in agenda.similar_memories:
        say(f"Similar memories: {_cite(first.id, first.title)} and {_cite(second.id, second.title)}")
    for memory in agenda.due_memories:
        say(f"Due for review: {_cite(memory.id, memory.title)}")
    for check in agenda.checks:
        say(_concern_about(check))
    say("Run `axiomctl review` on a terminal to go through them.")
    if agenda.captured or agenda.proposals or agenda.reworded:
        say("`axiomctl approve` and `axiomctl reject` take ids, --source or --all.")


def _cite(record_id: str, title: str) -> str:
    return f"{record_id} “{one_line(title)}”"
