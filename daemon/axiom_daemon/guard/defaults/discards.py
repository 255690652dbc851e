"""Git commands that would throw away work that exists nowhere else. Git is asked whether there is any."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_daemon.git import repository as git_repository
from axiom_daemon.git.repository import StatusEntry
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.records.reading import is_inside
from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import SOME, Command, absolute, is_known
from axiom_daemon.shell.gitcall import GitCall

_RULE = "discard-work"
_IRREPLACEABLE = re.compile(r"^\.axiom/|(?:^|/)\.env(?:\.[\w.]+)?$")
_MAX_NAMED_FILES = 3
# The status letters of a file that was modified, was added or changed its type.
_CHANGED = "MAT"


class Discard(NamedTuple):
    """The kinds of uncommitted work that a command would wipe."""

    paths: tuple[str, ...] = ()
    """The pathspecs that limit the command, if any."""
    unstaged: bool = False
    staged: bool = False
    untracked: bool = False
    untracked_folders: bool = False
    ignored: bool = False
    committed_paths: tuple[str, ...] = ()
    """Paths that the script commits first."""


_NOTHING = Discard()
_ALL_CHANGES = Discard(unstaged=True, staged=True)
_EVERYTHING = Discard(unstaged=True, staged=True, untracked=True, untracked_folders=True)


def objections(command: Command, call: GitCall, script: list[Command], budget: Budget) -> Iterator[Objection]:
    """Yield the objections of `discard-work` to one git command. Raises GitError or TooComplex."""
    if call.subcommand in ("branch", "update-ref"):
        for branch in _deleted_branches_with_only_copy(call, budget):
            reason = "The branch has commits that are on no other branch or remote."
            advice = "Merge or push it first, or ask the user."
            yield objection_by(_RULE, branch, reason, advice, is_a_doubt=not is_known(branch))
    elif discard := _discard_by(call) or _discard_by_pipe(command, call, script):
        if call.subcommand == "worktree":
            worktree = options.parse(call.arguments).operands[-1]
            call = call._replace(folder=absolute(call.folder, worktree))
            budget.spend_on_path(call.folder)
        discard = _without_saved_work(discard, call, _calls_before(command, script[: command.number], budget), budget)
        if lost_files := _lost_files(call, discard, budget):
            reason = f"This would discard uncommitted work in {name_some(lost_files)}."
            advice = "Commit or stash it first, or ask the user."
            is_a_doubt = not all(map(is_known, (call.folder, *discard.paths)))
            yield objection_by(_RULE, " ".join(command.words), reason, advice, is_a_doubt=is_a_doubt)


def unsaved_before(command: Command | None, earlier: list[Command], root: str, budget: Budget) -> Discard:
    """Return the kinds of work in a checkout that the script has not stashed or committed by the time of a command."""
    calls = _calls_before(command, earlier, budget) if command else []
    return _without_saved_work(_EVERYTHING, GitCall(root, "", [], []), calls, budget)


def _calls_before(command: Command, earlier: list[Command], budget: Budget) -> list[GitCall]:
    """List the earlier git calls, but not those that must have failed for the command to run."""
    budget.spend_steps(len(earlier) // 10)
    return [call for each in earlier if each.number not in command.after_failure_of and (call := gitcall.read(each))]


def _discard_by_pipe(command: Command, call: GitCall, script: list[Command]) -> Discard | None:
    """Return what is lost by `git show HEAD:FILE > FILE`, `git diff | git apply -R` or `git archive HEAD | tar -x`."""
    operands = options.parse(call.arguments).operands
    if call.subcommand in ("show", "cat-file"):
        shown = {os.path.basename(operand.rpartition(":")[2]) for operand in operands if ":" in operand}
        written = [each.path for each in command.redirects if each.operator == ">" and not each.is_for_errors]
        paths = tuple(path for path in written if os.path.basename(path) in shown)
        return Discard(paths, unstaged=True) if paths else None
    following = script[command.number + 1 : command.number + 2]
    if not following or any(not each.is_for_errors for each in command.redirects):
        return None
    if call.subcommand == "archive" and _unpacks_its_input(following[0], call.folder):
        return Discard(tuple(operands[1:]), unstaged=True)
    paths = tuple(word for word in operands if word != "HEAD")
    if call.subcommand != "diff" or not _reverses_its_input(following[0]):
        return None
    if all(gitcall.looks_like_path(call, path) for path in paths):
        return Discard(paths, unstaged=True, staged="HEAD" in operands)
    return None


def _unpacks_its_input(command: Command, folder: str) -> bool:
    if command.program != "tar" or not command.arguments or command.stdin is None:
        return False
    parsed = options.parse(["-" + command.arguments[0].lstrip("-"), *command.arguments[1:]], "-f -C --directory")
    return parsed.has("-x") and command.path((parsed.values("-C --directory") or ["."])[0]) == folder


def _reverses_its_input(command: Command) -> bool:
    program, arguments = gitcall.program_and_arguments(command)
    if program != "patch" and (program, *arguments[:1]) != ("git", "apply"):
        return False
    parsed = options.parse(arguments, "-p")
    reads_input = all(name == "apply" or name.startswith(("-", "/dev/")) for name in parsed.operands)
    return reads_input and parsed.has("-R --reverse") and not parsed.has("--check --stat --cached --dry-run")


def name_some(files: list[str]) -> str:
    names = ", ".join(files[:_MAX_NAMED_FILES])
    if len(files) > _MAX_NAMED_FILES:
        names += f" and {len(files) - _MAX_NAMED_FILES} more"
    return names


def _discard_by(call: GitCall) -> Discard | None:
    subcommand = call.subcommand
    parsed = options.parse(call.arguments, "-b -B -c -C -s -e --source --exclude --orphan --conflict")
    operands = tuple(parsed.operands)
    is_forced = parsed.has("-f --force")
    if parsed.has("-p --patch -i --interactive --help"):
        return None
    if subcommand in ("clean", "rm") and parsed.has("-n --dry-run"):
        return None
    if subcommand == "reset" and parsed.has("--hard"):
        return _ALL_CHANGES
    if subcommand == "read-tree" and parsed.has("--reset") and parsed.has("-u"):
        return _ALL_CHANGES
    if subcommand == "clean" and (is_forced or call.settings):  # A setting can lift the need for `-f`.
        return Discard(
            operands or (".",),
            untracked=not parsed.has("-X"),
            untracked_folders=parsed.has("-d") or bool(operands),
            ignored=parsed.has("-x -X") and not parsed.has("-e --exclude"),
        )
    if subcommand == "restore" and (parsed.has("-W --worktree") or not parsed.has("-S --staged")):
        return Discard(operands or (".",), unstaged=True, staged=parsed.has("-S --staged"))
    if subcommand in ("rm", "checkout-index") and is_forced and not parsed.has("--cached"):
        return Discard(operands, unstaged=True, staged=subcommand == "rm")
    if subcommand == "worktree" and is_forced and operands[:1] == ("remove",):
        return _EVERYTHING
    if subcommand == "checkout" and not parsed.has("-b -B --orphan"):
        revision_count = _revision_count(call, parsed)
        paths = operands[revision_count:]
        if paths or parsed.has("--pathspec-from-file"):
            return Discard(paths, unstaged=True, staged=revision_count > 0)
    if subcommand in ("checkout", "switch") and (is_forced or parsed.has("--discard-changes")):
        return _ALL_CHANGES
    return None


def _revision_count(checkout: GitCall, parsed: options.Arguments) -> int:
    """Count the operands of `git checkout` that come before its paths."""
    if parsed.before_dashes is not None:
        return parsed.before_dashes
    if parsed.operands and not gitcall.looks_like_path(checkout, parsed.operands[0]):
        return 1
    return 0


def _without_saved_work(discard: Discard, call: GitCall, earlier_calls: list[GitCall], budget: Budget) -> Discard:
    """Leave out what an earlier command in the same script has stashed or committed."""
    unsaved = discard
    has_added_all = False
    added_paths: list[str] = []
    for earlier in earlier_calls:
        budget.spend_steps(1 + len(earlier.arguments))
        parsed = options.parse(earlier.arguments, "-m -F -C --message --file -b")
        if _creates_repository_at(earlier, parsed, call.folder):
            return _NOTHING
        if earlier.subcommand not in ("add", "commit", "stash") or not _is_same_repository(earlier, call, budget):
            continue
        if earlier.subcommand == "add":
            if parsed.has("-A --all") or "." in parsed.operands:
                has_added_all = True
            added_paths += [absolute(earlier.folder, path) for path in parsed.operands]
        elif earlier.subcommand == "commit":
            unsaved = unsaved._replace(committed_paths=tuple(added_paths), staged=False)
            if has_added_all or parsed.has("-a --all"):
                unsaved = _after_saving_changes(unsaved, parsed, saves_untracked=has_added_all)
        elif parsed.operands[:1] in (["pop"], ["apply"]):
            unsaved = discard
        elif parsed.operands in ([], ["push"]) or parsed.operands[0] == "save":
            saves_untracked = has_added_all or parsed.has("-u --include-untracked -a --all")
            unsaved = _after_saving_changes(unsaved, parsed, saves_untracked=saves_untracked)
    return unsaved


def _creates_repository_at(call: GitCall, parsed: options.Arguments, folder: str) -> bool:
    if call.subcommand not in ("clone", "init") or not parsed.operands:
        return False
    return is_inside(absolute(call.folder, parsed.operands[-1]), folder)


def _is_same_repository(one: GitCall, other: GitCall, budget: Budget) -> bool:
    if one.folder == other.folder:
        return True
    budget.spend_on_path(one.folder)
    budget.spend_on_path(other.folder)
    return one.repository == other.repository


def _after_saving_changes(discard: Discard, parsed: options.Arguments, *, saves_untracked: bool) -> Discard:
    """Return what is left to lose after a commit or stash of every changed file, with the options in `parsed`."""
    if parsed.has("--dry-run -p --patch --staged"):
        return discard
    return discard._replace(unstaged=False, staged=False, untracked=discard.untracked and not saves_untracked)


def _lost_files(call: GitCall, discard: Discard, budget: Budget) -> list[str]:
    if not (discard.unstaged or discard.staged or discard.untracked or discard.ignored):
        return []
    if not is_known(call.folder):
        return ["a folder that is not known until it runs"]
    repository = call.repository
    if repository is None:
        return []
    root = repository.root
    pathspecs = _pathspecs(discard.paths, call.folder, root)
    if pathspecs is None:
        return []
    budget.spend_git_question()
    entries = git_repository.status(root, pathspecs, untracked=discard.untracked, ignored=discard.ignored)
    return [entry.path for entry in entries if is_lost(entry, discard, root)]


def _pathspecs(paths: tuple[str, ...], cwd: str, root: str) -> list[str] | None:
    """Return the pathspecs to ask git about: an empty list for the whole checkout, or None if all lie outside it."""
    pathspecs = []
    for path in paths:
        has_magic = path.startswith(":")
        pathspec = path if has_magic else absolute(cwd, path.partition(SOME)[0] or ".")
        if not is_known(pathspec):
            return []
        if has_magic or is_inside(root, pathspec):
            pathspecs.append(pathspec)
    if paths and not pathspecs:
        return None
    return pathspecs


def is_lost(entry: StatusEntry, discard: Discard, root: str) -> bool:
    """Say whether a changed file of the checkout at `root` is of a kind that would be wiped."""
    if any(is_inside(path, absolute(root, entry.path)) for path in discard.committed_paths):
        return False
    if entry.code == "!!":  # Most ignored files can be built again.
        return _IRREPLACEABLE.search(entry.path) is not None
    if entry.code == "??":
        return discard.untracked and (discard.untracked_folders or not entry.path.endswith("/"))
    # Choosing a side of a merge conflict loses nothing, and neither does bringing back a deleted file.
    if "U" in entry.code or entry.code in ("AA", "DD"):
        return False
    is_staged = entry.code[0] in _CHANGED
    is_unstaged = entry.code[1] in _CHANGED
    return (discard.staged and is_staged) or (discard.unstaged and is_unstaged)


def _deleted_branches_with_only_copy(call: GitCall, budget: Budget) -> Iterator[str]:
    parsed = options.parse(call.arguments)
    is_forced = parsed.has("-D") or (parsed.has("-d --delete") and parsed.has("-f --force"))
    if not (is_forced or (call.subcommand == "update-ref" and parsed.has("-d"))) or parsed.has("-r --remotes"):
        return
    repository = call.repository
    if repository is None:
        return
    branches = [name.removeprefix("refs/heads/") for name in parsed.operands]
    for branch in branches:
        budget.spend_git_question()
        budget.spend_steps(len(branches))
        if not is_known(branch) or git_repository.has_unshared_commits(repository.root, branch, branches):
            yield branch
