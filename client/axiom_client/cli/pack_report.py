"""Printing what adding, updating or removing a pack does."""

from axiom_client.cli.acceptance_hint import acceptance_command
from axiom_client.cli.output import say, warn
from axiom_client.cli.records import print_conflicts, print_violations
from axiom_client.protocol.packs import STARTER, PackPlan, Starter, ignored_fix, ignored_warning
from axiom_client.text import counted

_MARKS = {"added": ("+", "green"), "changed": ("~", "yellow"), "removed": ("-", "red")}
_MOST_VIOLATIONS = 20


def print_plan(plan: PackPlan) -> None:
    """Print the records that change, the code that would break them, and the conflicts that they bring."""
    say(_heading(plan), bold=True)
    if plan.is_up_to_date:
        return
    for change in plan.changes:
        mark, colour = _MARKS[change.change]
        say(f"  {mark} {change.kind} {change.id}  {change.summary}".rstrip(), colour=colour)
    if not plan.changes:
        say("  Nothing that is in force changes.")
    if plan.after:
        for loosening in plan.loosenings:
            say(f"Binds less: {loosening}", colour="yellow")
        _print_code(plan)
    if plan.conflicts:
        say()
        print_conflicts(plan.conflicts)
    warn([*plan.notes, *plan.problems])


def print_next_step(plan: PackPlan) -> None:
    """Say what is left to do once a plan has been carried out."""
    if plan.ignored:
        warn([f"{ignored_warning(plan.name, plan.ignored)} {ignored_fix(plan.name)}"])
    if plan.is_up_to_date:
        return
    if plan.is_private:
        say("Done. This project keeps .axiom/ out of git.", colour="green")
        return
    say(f"Commit {'' if plan.after else 'the removal of '}.axiom/packs/{plan.name}/.", colour="green")
    if subjects := [loosening.subject for loosening in plan.loosenings if loosening.fails]:
        command = acceptance_command(subjects)
        warn([f"This loosens what was required. If the old copy is committed, CI needs `{command}` and its file."])


def print_starters(heading: str, starters: list[Starter]) -> None:
    """Print the command that adds each starter pack, with what it stops."""
    say(f"\n{heading}", bold=True)
    for starter in starters:
        say(f"  axiomctl packs add {STARTER + starter.name:<19} # {starter.summary}")


def _heading(plan: PackPlan) -> str:
    if plan.after is None:
        return f"Removing the pack {plan.name}"
    if plan.is_up_to_date:
        return f"The pack {plan.name} is up to date, at {plan.after.version}."
    if plan.before is None or plan.before.commit == plan.after.commit:
        return f"The pack {plan.name}, from {plan.after} at {plan.after.version}"
    return f"The pack {plan.name}, from {plan.after}: {plan.before.version} → {plan.after.version}"


def _print_code(plan: PackPlan) -> None:
    if not plan.violations:
        code = "the code that could be checked" if plan.problems else "today's code"
        say(f"It finds nothing new in {code}.")
        return
    say(f"\nToday's code breaks it in {counted(len(plan.violations), 'new place')}. Only added code is stopped.")
    print_violations(plan.violations[:_MOST_VIOLATIONS])
    if len(plan.violations) > _MOST_VIOLATIONS:
        say("--json lists them all, as does `axiomctl drift` afterwards.")
