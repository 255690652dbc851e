"""Pushes that rewrite history, or land on a protected branch, or publish a tag."""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence

from axiom_daemon.checks.activity import ToolCall
from axiom_daemon.git import repository as git_repository
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.shell import gitcall, options, pushes
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import Command, is_known
from axiom_daemon.shell.gitcall import GitCall
from axiom_shims.location import Location

_TAG_ADVICE = "Tell the user that it is ready, and let them release it."
_USE_LEASE = "Use `--force-with-lease` on a branch of your own, or add a new commit."
_OPEN_PULL_REQUEST = "Push a branch of your own and open a pull request."
_VERSION = re.compile(r"v\d+(?:\.\d[\w.+-]*)?|\d+\.\d+\.\d+[\w.+-]*|v\W")
_BRANCH_PREFIX = re.compile(r"^(refs/)?heads/")


def objections(command: Command, call: GitCall, protected: Sequence[str], budget: Budget) -> Iterator[Objection]:
    """Yield the objections to a `git push`. `protected` has globs of branch names. Raises GitError or TooComplex."""
    parsed = options.parse(call.arguments, pushes.PUSH_VALUED)
    if parsed.has("-n --dry-run --help"):
        return
    line = " ".join(command.words)
    refspecs = pushes.refspecs(parsed)
    if parsed.has("-f --force --mirror") or any(refspec.startswith("+") for refspec in refspecs):
        yield objection_by("force-push", line, "A force push can destroy other people's commits.", _USE_LEASE)
    if parsed.has("--tags --follow-tags"):
        yield objection_by("release", line, "Pushing tags publishes a release.", _TAG_ADVICE)
    if parsed.has("--all --branches") or any("*" in refspec or refspec == ":" for refspec in refspecs):
        reason = "This pushes every branch, protected ones included."
        yield objection_by("protected-branch", line, reason, _OPEN_PULL_REQUEST)

    repository = call.repository
    destinations = {refspec: _destination(command, call, refspec, budget) for refspec in dict.fromkeys(refspecs)}
    if not refspecs and not parsed.has("--tags --all --branches --mirror"):
        destinations[""] = _implied_destination(command, call, repository, budget)
    for refspec, destination in destinations.items():
        if any(fnmatch.fnmatchcase(destination, pattern) for pattern in protected):
            yield _objection_for_protected_branch(destination, refspec, parsed)
        elif refspec == "tag" or (destination != command.branch and _is_tag(repository, destination)):
            yield objection_by("release", line, "Pushing a tag publishes a release.", _TAG_ADVICE)


def objections_to_tool(tool: ToolCall, protected: Sequence[str]) -> Iterator[Objection]:
    """Yield the objection to a hosting service's tool that commits straight to a protected branch."""
    branch = _BRANCH_PREFIX.sub("", tool.remote_branch)
    if branch and any(fnmatch.fnmatchcase(branch, pattern) for pattern in protected):
        yield objection_by("protected-branch", branch, "This commits to a protected branch.", _OPEN_PULL_REQUEST)


def _objection_for_protected_branch(branch: str, refspec: str, parsed: options.Arguments) -> Objection:
    if parsed.has("-d --delete") or refspec.startswith(":"):
        return objection_by("force-push", branch, "This deletes a protected branch.", _OPEN_PULL_REQUEST)
    if parsed.has("--force-with-lease"):
        return objection_by("force-push", branch, "This rewrites a protected branch.", _OPEN_PULL_REQUEST)
    return objection_by("protected-branch", branch, "This pushes to a protected branch.", _OPEN_PULL_REQUEST)


def _destination(command: Command, call: GitCall, refspec: str, budget: Budget) -> str:
    name = refspec.lstrip("+").rpartition(":")[2]
    if name not in ("HEAD", "@"):
        return _BRANCH_PREFIX.sub("", name)
    budget.spend_on_path(call.folder)
    return gitcall.branch_at(call, command.branch)


def _implied_destination(command: Command, call: GitCall, repository: Location | None, budget: Budget) -> str:
    """Return where a bare `git push` goes. With `push.default = upstream`, a branch that tracks `main` goes to `main`."""
    branch = gitcall.branch_at(call, command.branch)
    if repository is None or not branch or not is_known(branch):
        return branch
    settings = [setting for setting in call.settings if setting.lower().startswith("push.")]
    budget.spend_git_question()
    return git_repository.push_destination(repository.root, branch, settings) or branch


def _is_tag(repository: Location | None, name: str) -> bool:
    if repository and os.path.isfile(f"{repository.common_dir}/refs/heads/{name}"):
        return False
    if name.startswith(("refs/tags/", "tags/")) or _VERSION.fullmatch(name):
        return True
    return repository is not None and os.path.isfile(f"{repository.common_dir}/refs/tags/{name}")
