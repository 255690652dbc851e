"""The default policy as a whole."""

from collections.abc import Iterator, Sequence

from axiom_daemon.checks.activity import Activity
from axiom_daemon.git.errors import GitError
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.guard.defaults import (
    checkouts,
    deletes,
    discards,
    execution,
    protection,
    pushes,
    releases,
    secret_content,
    secret_files,
    tools,
    uncommitted,
)
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.secrets import redacted_opening
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.budget import Budget, TooComplex

_PROTECTED_BRANCHES = ("main", "master", "develop")
_MAX_SHOWN_SCRIPT_CHARACTERS = 60


def objections(activity: Activity, context: CallContext, more_branches: Sequence[str]) -> Iterator[Objection]:
    """Yield each default rule's objections to the call. `more_branches` are those that the project protects."""
    yield from protection.objections(activity, context)
    yield from deletes.objections(activity, context)
    yield from secret_files.objections(activity, context)
    yield from secret_content.objections(activity, context)
    yield from tools.objections(activity)

    protected_branches = (*_PROTECTED_BRANCHES, *more_branches)
    is_complete = activity.is_complete
    budget = Budget()
    yield from pushes.objections_to_tool(activity.tool, protected_branches)
    try:
        yield from uncommitted.objections(activity, context, budget)
        yield from checkouts.objections(activity, context, budget)
    except (GitError, TooComplex):
        is_complete = False
    for command in activity.commands:
        if command.is_elsewhere:
            continue
        call = gitcall.read(command)
        yield from execution.objections(command, activity)
        yield from releases.objections(command, call)
        if call is None:
            continue
        try:
            if call.subcommand == "push":
                yield from pushes.objections(command, call, protected_branches, budget)
            else:
                yield from discards.objections(command, call, activity.commands, budget)
        except (GitError, TooComplex):
            is_complete = False

    if not is_complete:
        target = redacted_opening(activity.tool.script, _MAX_SHOWN_SCRIPT_CHARACTERS)
        reason = "It could not be checked: it is too long or too deeply nested, or git did not answer."
        yield objection_by("unchecked", target, reason, "Split it into smaller commands.", is_a_doubt=True)
