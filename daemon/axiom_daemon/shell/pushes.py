"""Which revisions a script's git commands would push."""

from collections.abc import Iterable
from typing import NamedTuple

from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.command import Command, is_known

PUSH_VALUED = "-o --push-option --repo --receive-pack --exec"
# After one of these, a branch may hold commits that only HEAD has now.
_MOVES_BRANCHES = frozenset("branch checkout cherry-pick fetch merge pull rebase reset switch tag update-ref".split())


class Pushed(NamedTuple):
    """What a script pushes from one checkout."""

    revisions: set[str]
    """As the script names them. HEAD stands in for any that cannot be told beforehand."""
    has_every_branch: bool


def pushed_from(root: str, commands: Iterable[Command]) -> Pushed:
    """Return what the commands push from the checkout `root`."""
    revisions: set[str] = set()
    has_every_branch = False
    may_have_moved = False
    for command in commands:
        call = gitcall.read(command)
        repository = call.repository if call else None
        if call is None or (repository and repository.root != root):
            continue
        if call.subcommand in _MOVES_BRANCHES:
            may_have_moved = True
        if call.subcommand != "push":
            continue
        parsed = options.parse(call.arguments, PUSH_VALUED)
        if parsed.has("-n --dry-run -d --delete"):
            continue
        if parsed.has("--all --branches --mirror") or any("*" in refspec for refspec in refspecs(parsed)):
            has_every_branch = True
        if may_have_moved:
            revisions.add("HEAD")
        revisions.update(_source(refspec, command) for refspec in refspecs(parsed) or ["HEAD"])
    return Pushed(revisions - {""}, has_every_branch)


def refspecs(parsed: options.Arguments) -> list[str]:
    """Return the operands of `git push` that follow the remote."""
    return parsed.operands if parsed.has("--repo") else parsed.operands[1:]


def _source(refspec: str, command: Command) -> str:
    """Return the revision that a refspec sends, or nothing if it deletes a branch."""
    source = refspec.removeprefix("+").partition(":")[0]
    if source in ("HEAD", "@"):
        source = command.branch or "HEAD"
    return source if is_known(source) else "HEAD"
