"""Git commands that would throw away work that exists nowhere else. Git is asked whether there is any."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_daemon.git import repository as git_repository
from axiom_daemon.guard.context import Objection
from axiom_daemon.records.reading import is_inside
from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import SOME, Command, absolute, is_known
from axiom_daemon.shell.gitcall import GitCall

_KEEP_IT = "Commit or stash it first, or ask the user."
_IRREPLACEABLE = re.compile(r"^\.axiom/|(?:^|/)\.env(?:\.[\w.]+)?$")
_MAX_NAMED = 3


class _Sweep(NamedTuple):
    """What a command would wipe."""

    paths: list[str]
    unstaged: bool = False
    staged: bool = False
    untracked: bool = False
    untracked_folders: bool = False
    ignored: bool = False
    saved: tuple[str, ...] = ()
    """Paths that the script commits first."""


def objections(command: Command, call: GitCall, earlier: list[Command], budget: Budget) -> Iterator[Objection]:
    line = " ".join(command.words)
    if call.subcommand == "stash" and call.arguments[:1] in (["drop"], ["clear"]):
        yield Objection("discard-work", "ask", line, "A dropped stash is gone for good.", "Leave it, or ask the user.")
    elif call.subcommand == "branch":
        for branch in _branches_with_only_copy(call, budget):
            reason = "The branch has commits that are on no other branch or remote."
            yield Objection("discard-work", "ask", branch, reason, "Merge or push it first, or ask the user.")
    elif sweep := _sweep(call):
        if call.subcommand == "worktree":
            call = call._replace(folder=absolute(call.folder, options.parse(call.arguments).operands[-1]))
        budget.spend_steps(len(earlier))
        if lost := _at_stake(call, _minus_saved(sweep, call, earlier), budget):
            more = f" and {len(lost) - _MAX_NAMED} more" * (len(lost) > _MAX_NAMED)
            reason = f"This would discard uncommitted work in {', '.join(lost[:_MAX_NAMED])}{more}."
            yield Objection("discard-work", "ask", line, reason, _KEEP_IT)


def _sweep(call: GitCall) -> _Sweep | None:
    parsed = options.parse(call.arguments, "-b -B -c -C -s -e --source --exclude --orphan --conflict")
    verb, operands, is_forced = call.subcommand, parsed.operands, parsed.has("-f --force")
    everything = _Sweep([], unstaged=True, staged=True)
    if parsed.has("-p --patch -i --interactive --help") or (verb in ("clean", "rm") and parsed.has("-n --dry-run")):
        return None
    if (verb == "reset" and parsed.has("--hard")) or (
        verb == "read-tree" and parsed.has("--reset") and parsed.has("-u")
    ):
        return everything
    if verb == "clean" and (is_forced or call.settings):
        ignored = parsed.has("-x -X") and not parsed.has("-e --exclude")
        return _Sweep(
            operands or ["."],
            untracked=not parsed.has("-X"),
            untracked_folders=parsed.has("-d") or bool(operands),
            ignored=ignored,
        )
    if verb == "restore" and (parsed.has("-W --worktree") or not parsed.has("-S --staged")):
        return _Sweep(operands or ["."], unstaged=True, staged=parsed.has("-S --staged"))
    if verb in ("rm", "checkout-index") and is_forced and not parsed.has("--cached"):
        return _Sweep(operands, unstaged=True, staged=verb == "rm")
    if verb == "worktree" and is_forced and operands[:1] == ["remove"]:
        return _Sweep([], unstaged=True, staged=True, untracked=True, untracked_folders=True)
    if verb == "checkout" and not parsed.has("-b -B --orphan"):
        revisions = parsed.before_dashes
        if revisions is None:
            revisions = int(bool(operands) and not gitcall.looks_like_path(call, operands[0]))
        if operands[revisions:] or parsed.has("--pathspec-from-file"):
            return _Sweep(operands[revisions:], unstaged=True, staged=revisions > 0)
    return everything if verb in ("checkout", "switch") and (is_forced or parsed.has("--discard-changes")) else None


def _minus_saved(sweep: _Sweep, call: GitCall, earlier: list[Command]) -> _Sweep:
    """Leave out what an earlier command in the same script has stashed or committed."""
    has_added_all, whole, added = False, sweep, tuple[str, ...]()
    for before in filter(None, map(gitcall.read, earlier)):
        parsed = options.parse(before.arguments, "-m -F -C --message --file -b")
        if (
            before.subcommand in ("clone", "init")
            and parsed.operands
            and is_inside(absolute(before.folder, parsed.operands[-1]), call.folder)
        ):
            return _Sweep([])
        if before.repository != call.repository:
            continue
        has_added_all |= before.subcommand == "add" and (parsed.has("-A --all") or "." in parsed.operands)
        added += tuple(absolute(before.folder, each) for each in parsed.operands if before.subcommand == "add")
        if before.subcommand == "commit":
            sweep = sweep._replace(saved=added, staged=False)
        if before.subcommand == "stash" and parsed.operands[:1] in (["pop"], ["apply"]):
            sweep = whole
        stashes = before.subcommand == "stash" and (parsed.operands in ([], ["push"]) or parsed.operands[0] == "save")
        commits = before.subcommand == "commit" and (has_added_all or parsed.has("-a --all"))
        if (stashes or commits) and not parsed.has("--dry-run -p --patch --staged"):
            keeps_untracked = has_added_all or (stashes and parsed.has("-u --include-untracked -a --all"))
            sweep = sweep._replace(unstaged=False, staged=False, untracked=sweep.untracked and not keeps_untracked)
    return sweep


def _at_stake(call: GitCall, sweep: _Sweep, budget: Budget) -> list[str]:
    if not (sweep.unstaged or sweep.staged or sweep.untracked or sweep.ignored):
        return []
    if not is_known(call.folder):
        return ["a folder that is not known until it runs"]
    if call.repository is None:
        return []
    paths = [
        path if path.startswith(":") else absolute(call.folder, path.partition(SOME)[0] or ".") for path in sweep.paths
    ]
    pathspecs = [path for path in paths if path.startswith(":") or is_inside(call.repository.root, path)]
    if not all(map(is_known, paths)):
        pathspecs = []
    elif paths and not pathspecs:
        return []
    budget.spend_git_question()
    entries = git_repository.status(call.repository.root, pathspecs, untracked=sweep.untracked, ignored=sweep.ignored)
    lost = (entry.path for entry in entries if _is_lost(f"{entry.code} {entry.path}", sweep))
    return [
        name for name in lost if not any(is_inside(each, absolute(call.repository.root, name)) for each in sweep.saved)
    ]


def _is_lost(entry: str, sweep: _Sweep) -> bool:
    """Bringing back a deleted file loses nothing, and neither does choosing a side of a merge conflict."""
    if entry.startswith("!!"):  # Most ignored files can be built again.
        return _IRREPLACEABLE.search(entry[3:]) is not None
    if entry.startswith("??"):
        return sweep.untracked and (sweep.untracked_folders or not entry.endswith("/"))
    if "U" in entry[:2] or entry[:2] in ("AA", "DD"):
        return False
    return (sweep.staged and entry[0] in "MAT") or (sweep.unstaged and entry[1] in "MAT")


def _branches_with_only_copy(call: GitCall, budget: Budget) -> Iterator[str]:
    parsed = options.parse(call.arguments)
    is_forced = parsed.has("-D") or (parsed.has("-d --delete") and parsed.has("-f --force"))
    if not is_forced or parsed.has("-r --remotes") or call.repository is None:
        return
    for name in parsed.operands:
        budget.spend_git_question()
        if not is_known(name) or git_repository.has_unshared_commits(call.repository.root, name, parsed.operands):
            yield name
