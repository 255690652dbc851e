"""The default policy as a whole."""

from collections.abc import Iterator, Sequence

from axiom_daemon.checks.activity import Activity
from axiom_daemon.git.run import GitError
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.guard.defaults import credentials, deletes, discards, execution, protection, pushes, releases
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import TooComplex

PROTECTED_BRANCHES = ("main", "master", "develop")


def objections(activity: Activity, context: CallContext, more_branches: Sequence[str]) -> Iterator[Objection]:
    yield from protection.objections(activity, context)
    yield from deletes.objections(activity, context)
    yield from credentials.objections(activity, context)
    is_complete = activity.is_complete
    budget = Budget()
    for command in activity.commands:
        yield from execution.objections(command, activity)
        yield from releases.objections(command)
        if call := gitcall.read(command):
            try:
                if call.subcommand == "push":
                    yield from pushes.objections(command, call, (*PROTECTED_BRANCHES, *more_branches), budget)
                else:
                    yield from discards.objections(command, call, activity.commands[: command.number], budget)
            except (GitError, TooComplex):
                is_complete = False
    if not is_complete:
        reason = "It could not be checked: it is too long or too deeply nested, or git did not answer."
        yield Objection("unchecked", "ask", activity.tool.script[:60], reason, "Split it into smaller commands.")
