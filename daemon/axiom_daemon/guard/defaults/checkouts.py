"""A session in a worktree changing another checkout of the project, usually the main one and by mistake."""

import os
from collections.abc import Iterator

from axiom_daemon.checks.activity import Activity
from axiom_daemon.git import files as git_files
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.records import layout
from axiom_daemon.records.reading import is_inside
from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import absolute, is_known
from axiom_shims.location import Location, find_repository

_CHANGING = frozenset(
    "add am apply checkout cherry-pick clean commit merge pull rebase reset restore revert stash switch".split()
)


def objections(activity: Activity, context: CallContext, budget: Budget) -> Iterator[Objection]:
    """Yield the objections of `other-checkout`. Raises GitError or TooComplex."""
    own = context.location
    if own.git_dir == own.common_dir:
        return
    calls = list(filter(None, map(gitcall.read, activity.commands)))
    adding = [call for call in calls if call.subcommand == "worktree" and "add" in call.arguments]
    new_worktrees = [absolute(call.folder, word) for call in adding for word in call.arguments]
    for call in calls:
        if _changes_checkout(call) and (other := _other_checkout(call.folder, own, new_worktrees)):
            yield _objection(f"git {call.subcommand}", other, own)
    for access in activity.accesses:
        if access.mode == "read":
            continue
        other = _other_checkout(os.path.dirname(access.path), own, new_worktrees)
        if other and _is_work(access.path, other, budget):
            yield _objection(access.path, other, own)


def _changes_checkout(call: gitcall.GitCall) -> bool:
    if call.subcommand not in _CHANGING or call.arguments[:1] in (["list"], ["show"]):
        return False
    parsed = options.parse(call.arguments, "-m")
    return not parsed.has("--dry-run --check") and not (call.subcommand in ("add", "clean") and parsed.has("-n"))


def _other_checkout(folder: str, own: Location, new_worktrees: list[str]) -> Location | None:
    if any(is_inside(worktree, folder) for worktree in new_worktrees):
        return None
    found = find_repository(folder) if is_known(folder) else None
    return found if found and found.common_dir == own.common_dir and found.root != own.root else None


def _is_work(path: str, checkout: Location, budget: Budget) -> bool:
    """Say whether a path is part of a checkout's work, and is not git's own, Axiom's or ignored."""
    if is_inside(str(checkout.common_dir), path) or is_inside(f"{checkout.root}/{layout.FOLDER}", path):
        return False
    budget.spend_git_question()
    return not git_files.is_ignored(checkout.root, path)


def _objection(target: str, other: Location, own: Location) -> Objection:
    reason = f"This changes the checkout {other.root}, but the session works in the worktree {own.root}."
    return objection_by("other-checkout", target, reason, "Make the change in your own worktree.")
