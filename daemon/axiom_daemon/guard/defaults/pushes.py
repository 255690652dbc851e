"""Pushes that rewrite history, or land on a protected branch, or publish a tag."""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence

from axiom_daemon.git import repository as git_repository
from axiom_daemon.guard.context import Objection
from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import Command, is_known
from axiom_daemon.shell.gitcall import GitCall

_VERSION = re.compile(r"v\d+(?:\.\d[\w.+-]*)?|\d+\.\d+\.\d+[\w.+-]*|v\W")
_LEASE = "Use `--force-with-lease` on a branch of your own, or add a new commit."
_PULL_REQUEST = "Push a branch of your own and open a pull request."
TAG_ADVICE = "Tell the user that it is ready, and let them release it."


def objections(command: Command, call: GitCall, protected: Sequence[str], budget: Budget) -> Iterator[Objection]:
    parsed = options.parse(call.arguments, "-o --push-option --repo --receive-pack --exec")
    if parsed.has("-n --dry-run --help"):
        return
    line = " ".join(command.words)
    refspecs = parsed.operands[not parsed.has("--repo") :]
    if parsed.has("-f --force --mirror") or any(refspec.startswith("+") for refspec in refspecs):
        yield Objection("force-push", "deny", line, "A force push can destroy other people's commits.", _LEASE)
    if parsed.has("--tags --follow-tags"):
        yield Objection("release", "ask", line, "Pushing tags publishes a release.", TAG_ADVICE)
    if parsed.has("--all --branches") or any("*" in refspec or refspec == ":" for refspec in refspecs):
        yield Objection(
            "protected-branch", "ask", line, "This pushes every branch, protected ones included.", _PULL_REQUEST
        )
    destinations = [_destination(command, call, refspec) for refspec in refspecs]
    if not refspecs and not parsed.has("--tags --all --branches --mirror"):
        destinations = [_implied_destination(command, call, budget)]
    for refspec, destination in zip(refspecs or [""], destinations, strict=False):
        is_deletion = parsed.has("-d --delete") or refspec.startswith(":")
        if any(fnmatch.fnmatchcase(destination, pattern) for pattern in protected):
            if is_deletion or parsed.has("--force-with-lease"):
                harm = "deletes" if is_deletion else "rewrites"
                yield Objection("force-push", "deny", destination, f"This {harm} a protected branch.", _PULL_REQUEST)
            else:
                yield Objection(
                    "protected-branch", "ask", destination, "This pushes to a protected branch.", _PULL_REQUEST
                )
        elif refspec == "tag" or (destination != command.branch and _is_tag(call, destination)):
            yield Objection("release", "ask", line, "Pushing a tag publishes a release.", TAG_ADVICE)


def _destination(command: Command, call: GitCall, refspec: str) -> str:
    name = refspec.lstrip("+").rpartition(":")[2]
    if name in ("HEAD", "@"):
        return gitcall.branch_at(call, command.branch)
    return re.sub(r"^(refs/)?heads/", "", name)


def _implied_destination(command: Command, call: GitCall, budget: Budget) -> str:
    """With `push.default = upstream`, a branch that tracks `main` pushes to `main`."""
    branch = gitcall.branch_at(call, command.branch)
    if not (call.repository and branch and is_known(branch)):
        return branch
    settings = [setting for setting in call.settings if setting.lower().startswith("push.")]
    budget.spend_git_question()
    return git_repository.push_destination(call.repository.root, branch, settings) or branch


def _is_tag(call: GitCall, name: str) -> bool:
    refs = f"{call.repository.common_dir}/refs" if call.repository else None
    if refs and os.path.isfile(f"{refs}/heads/{name}"):
        return False
    return (
        name.startswith(("refs/tags/", "tags/"))
        or bool(_VERSION.fullmatch(name))
        or os.path.isfile(f"{refs}/tags/{name}")
    )
