"""Deleting, in bulk, work of which git has no copy."""

import fnmatch
import os
import re
from collections.abc import Iterator

from axiom_daemon.checks.activity import Activity
from axiom_daemon.git import repository as git_repository
from axiom_daemon.git.repository import StatusEntry
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.guard.defaults import discards
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.guard.defaults.repository import glob_takes
from axiom_daemon.shell import find, gitcall, options
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import SOME, UNKNOWN, Command

_BUILT = re.compile(
    r"""(?x)
    (?:^|/)(?: node_modules | \.?venv | __pycache__ | \.\w+_cache | \.?cache | \.tox | \.nox | [^/]*\.egg-info | \.eggs | _?build
      | dist | out | target | obj | coverage | htmlcov | \.nyc_output | \.next | \.nuxt | \.output | \.svelte-kit | \.turbo
      | \.parcel-cache | \.vite | \.gradle | \.terraform | \.build | \.dart_tool | DerivedData | Pods | _site | te?mp | logs?
      | test-results | playwright-report | storybook-static | cmake-build-[^/]* )(?:/|$)
    | (?:\.(?:py[co]|log|orig|rej|bak|tmp|swp|o|a|so|class|map|tsbuildinfo|pid|lock|DS_Store|coverage[^/]*)|~|-lock\.\w+)$
    """
)
_FIRST_WILDCARD = re.compile(rf"/[^/]*[*?\[{SOME}].*", re.DOTALL)
_RECOVERABLE = ("mv", "git", "trash", "trash-put")
_MOVES = re.compile(r"(?i)(?<![a-z])(?:move|rename)")
_MOST_NAMED_ONE_BY_ONE = 3


def objections(activity: Activity, context: CallContext, budget: Budget) -> Iterator[Objection]:
    """Yield the objections of `delete-uncommitted`. Raises GitError or TooComplex."""
    if _MOVES.search(activity.tool.name):
        return
    deletes: dict[int, list[Access]] = {}
    for access in activity.accesses:
        if access.mode == "delete" and not (access.command and access.command.program in _RECOVERABLE):
            deletes.setdefault(access.command.number if access.command else -1, []).append(access)
    for accesses in deletes.values():
        command = accesses[0].command
        earlier = activity.commands[: command.number + 1] if command else []
        patterns = _bulk_patterns(accesses, earlier, context, budget)
        if not patterns:
            continue
        if lost := _lost_files(patterns, command, earlier, context, budget):
            target = " ".join(command.words) if command else accesses[0].path
            reason = f"This would delete uncommitted work in {discards.name_some(lost)}, of which git has no copy."
            yield objection_by("delete-uncommitted", target, reason, "Commit or stash it first, or ask the user.")


def _bulk_patterns(accesses: list[Access], earlier: list[Command], context: CallContext, budget: Budget) -> list[str]:
    """Return a glob, from the top of the checkout, for each part of one command's deletes that may take several files."""
    root = context.location.root
    patterns = []
    for access in accesses:
        path = access.path.removeprefix(f"{root}/")
        if path == access.path or UNKNOWN in path or _BUILT.search(path):
            continue
        if SOME in path and not _takes_all_that_match(earlier, budget):
            continue
        fixed_part = _FIRST_WILDCARD.sub("", access.path)
        is_glob = fixed_part != access.path and not os.path.lexists(access.path)
        if is_glob and os.path.isdir(fixed_part):
            patterns.append(path)
        elif os.path.isdir(access.path) and not os.path.islink(access.path):
            if access.is_recursive or access.command is None:
                patterns.append(path)
        elif len(accesses) > _MOST_NAMED_ONE_BY_ONE and os.path.lexists(access.path):
            patterns.append(path)
    return patterns


def _takes_all_that_match(earlier: list[Command], budget: Budget) -> bool:
    """Say whether it is known which files a search gives to a delete."""
    budget.spend_steps(len(earlier))
    for command in reversed(earlier):
        if command.program == "find":
            return not find.read(command.arguments, budget).is_narrowed
        if call := gitcall.read(command):  # It lists files.
            return not options.parse(call.arguments).has("-i --ignored -d --deleted") and "--" not in call.arguments
        if command.program in ("grep", "rg", "fd", "head", "tail"):
            break
    return False


def _lost_files(
    patterns: list[str], command: Command | None, earlier: list[Command], context: CallContext, budget: Budget
) -> list[str]:
    root = context.location.root
    if not context.location.git_dir:
        return []
    unsaved = discards.unsaved_before(command, earlier, root, budget)
    budget.spend_git_question()
    folders = {_FIRST_WILDCARD.sub("", f"/{pattern}")[1:] or "." for pattern in patterns}
    entries = git_repository.every_changed_file(root, sorted(folders))
    lost = []
    for entry in entries:
        if _BUILT.search(entry.path) or not any(_takes(pattern, entry.path) for pattern in patterns):
            continue
        if discards.is_lost(entry, unsaved, root) and not _is_the_sessions_own(entry, context):
            lost.append(entry.path)
    return lost


def _takes(pattern: str, path: str) -> bool:
    """Say whether deleting what a glob matches takes a file with it."""
    if SOME in pattern:
        anywhere = pattern.replace(f"{SOME}/", "*/").replace(SOME, "*")
        globs = (anywhere, anywhere.replace("*/", "", 1))
        return any(fnmatch.fnmatchcase(path, glob) or fnmatch.fnmatchcase(path, f"{glob}/*") for glob in globs)
    return glob_takes(pattern, path)


def _is_the_sessions_own(entry: StatusEntry, context: CallContext) -> bool:
    is_new = entry.code[0] in "?A" or entry.code == " A"
    return is_new and context.made_files.has_made(f"{context.location.root}/{entry.path}")
