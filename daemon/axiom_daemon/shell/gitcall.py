"""Reading a git command line."""

import os
import re
from typing import NamedTuple

from axiom_daemon.git import head
from axiom_daemon.git import repository as git_repository
from axiom_daemon.shell import options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import DOWNLOADED, SOME, UNKNOWN, Command, absolute, is_known
from axiom_shims.location import Location, find_repository

_GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --exec-path --config-env"
CREATES_BRANCH = "-b -B -c -C --create --force-create --orphan"
# Asking git whether a word is an alias costs a process, so the everyday subcommands are known.
_BUILT_IN = frozenset(
    """
    add am apply archive bisect blame branch cat-file check-ignore checkout cherry-pick clean clone commit config
    describe diff fetch for-each-ref grep init log ls-files ls-remote ls-tree merge merge-base mv pull push rebase
    reflog remote reset restore rev-list rev-parse revert rm shortlog show show-ref stash status submodule switch
    symbolic-ref tag worktree
    """.split()
)
_ALIAS_NAME = re.compile(r"[\w-]+")


class GitCall(NamedTuple):
    """A git command, with the options before its subcommand worked out."""

    folder: str
    subcommand: str
    arguments: list[str]
    settings: list[str]
    """The `name=value` of each `-c`."""

    @property
    def repository(self) -> Location | None:
        """The checkout that the command works on. It is looked up on disk at each use."""
        return find_repository(self.folder) if is_known(self.folder) else None


def read(command: Command) -> GitCall | None:
    """Return the command as a git call, or None unless it is git with a subcommand that would do something."""
    if command.program not in ("git", "hub") or command.is_elsewhere:
        return None
    parsed = options.parse(command.arguments, _GLOBAL_VALUED, stop=True)
    if not parsed.operands or parsed.has("--help -h"):
        return None
    subcommand, *arguments = parsed.operands
    if arguments and arguments[0] in ("--help", "-h"):
        return None
    return GitCall(_working_folder(command.cwd, parsed), subcommand, arguments, parsed.values("-c"))


def _working_folder(cwd: str, parsed: options.Arguments) -> str:
    folders = parsed.values("-C --work-tree")
    if not folders:
        folders = [os.path.dirname(git_dir) for git_dir in parsed.values("--git-dir")]
    if not folders:
        return cwd
    # Each folder is relative to the one before.
    parts: list[str] = []
    for folder in folders:
        if folder.startswith(("/", UNKNOWN, DOWNLOADED)):
            parts.clear()
        parts.append(folder or ".")
    return absolute(cwd, "/".join(parts))


def program_and_arguments(command: Command) -> tuple[str, tuple[str, ...]]:
    """Return the program and its arguments, without the options that git takes before its subcommand."""
    if call := read(command):
        return command.program, (call.subcommand, *call.arguments)
    return command.program, command.arguments


def branch_at(call: GitCall, switched_to: str | None) -> str:
    """Return the branch that the call runs on, given any branch that the script has switched to. Raises GitError."""
    if switched_to is not None:
        return switched_to
    repository = call.repository
    return head.branch(repository.git_dir) if repository else UNKNOWN


def branch_after(call: GitCall) -> str | None:
    """Return the branch that the call leaves checked out, or None if the branch stays the same."""
    if call.subcommand == "branch":
        parsed = options.parse(call.arguments)
        renames_current_branch = parsed.has("-m -M --move") and len(parsed.operands) == 1
        return parsed.operands[0] if renames_current_branch else None
    if call.subcommand not in ("checkout", "switch"):
        return None
    parsed = options.parse(call.arguments, f"{CREATES_BRANCH} --conflict")
    if created := parsed.values(CREATES_BRANCH):
        return created[-1]
    if len(parsed.operands) != 1 or parsed.before_dashes == 0:
        return None
    name = parsed.operands[0]
    if parsed.has("--detach -d") or name == "-":
        return UNKNOWN
    if parsed.has("-t --track"):
        return name.partition("/")[2]
    if call.subcommand == "checkout" and looks_like_path(call, name):
        return None
    return name


def looks_like_path(call: GitCall, word: str) -> bool:
    """Say whether `git checkout WORD` means a file. As in git, a branch of that name wins."""
    is_pattern = any(sign in word for sign in ("*", "?", SOME)) or word.startswith(":")
    if not (is_pattern or word == "." or os.path.lexists(absolute(call.folder, word))):
        return False
    repository = call.repository
    return repository is None or not os.path.isfile(f"{repository.common_dir}/refs/heads/{word}")


def restores_from_revision(call: GitCall, parsed: options.Arguments) -> bool:
    """Say whether the call is `git checkout REVISION FILE…`."""
    if call.subcommand != "checkout" or len(parsed.operands) < 2 or parsed.before_dashes == 0:
        return False
    return not looks_like_path(call, parsed.operands[0])


def alias_of(call: GitCall, budget: Budget) -> str:
    """Return what the subcommand stands for, or an empty string if it is no alias. Raises GitError or TooComplex."""
    if call.subcommand in _BUILT_IN or not _ALIAS_NAME.fullmatch(call.subcommand):
        return ""
    given_alias = ""
    for setting in call.settings:
        name, _, value = setting.partition("=")
        if name == f"alias.{call.subcommand}":
            given_alias = value
    if given_alias:
        return given_alias
    budget.spend_git_question()
    repository = call.repository
    return git_repository.alias(repository.root if repository else os.sep, call.subcommand)
