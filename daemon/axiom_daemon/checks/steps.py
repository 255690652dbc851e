"""Whether one step of a call has been taken before another. Must-run checks and reflexes both ask this."""

from collections.abc import Iterable

from axiom_daemon.checks.activity import Activity
from axiom_daemon.shell import options
from axiom_daemon.shell.command import Command

_NOT_A_RUN = frozenset({"--collect-only", "--co", "--list", "--no-run", "--dry-run"})
_TAKING_N_FOR_A_DRY_RUN = ("make", "gmake", "just", "ninja", "rake", "task")
_MOST_NAMED = 3
BEFORE_ANY_COMMAND = -1
"""The number of an edit that a tool other than the shell makes."""


def really_runs(command: Command) -> bool:
    """Say whether a command does its work, and does not only list or describe it."""
    if command.program in _TAKING_N_FOR_A_DRY_RUN and "-n" in command.arguments:
        return False
    return _NOT_A_RUN.isdisjoint(command.arguments) and not options.questions_in(command.arguments)


def has_succeeded_before(step: Command, later: Command, edits: Iterable[int]) -> bool:
    """Say whether `later` runs only if `step` has succeeded, with none of the numbered edits between them."""
    return step.number in later.after and not any(step.number < edit < later.number for edit in edits)


def has_succeeded_in(step: Command, activity: Activity, edits: Iterable[int]) -> bool:
    """Say whether the success of a call proves that of one of its commands, with none of the numbered edits after it."""
    return step.number in activity.proven and not any(edit > step.number for edit in edits)


def named(choices: tuple[str, ...]) -> str:
    """Name the first few steps of which one must be taken."""
    names = " or ".join(f"`{choice}`" for choice in choices[:_MOST_NAMED])
    return f"{names} or the like" if len(choices) > _MOST_NAMED else names
