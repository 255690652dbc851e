"""Reading a git command line."""

import os
import re
from typing import NamedTuple

from axiom_daemon.git import repository as git_repository
from axiom_daemon.git import run as git
from axiom_daemon.shell import options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import SOME, UNKNOWN, Command, absolute, is_known
from axiom_shims.location import Location, find_repository

_GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --exec-path --config-env"
_SWITCH_VALUED = "-b -B -c -C --create --force-create --orphan --conflict"
# Asking git whether a word is an alias costs a process, so the everyday ones are known.
_BUILT_IN = re.compile(
    r"add|am|apply|archive|bisect|blame|branch|cat-file|check-ignore|checkout|cherry-pick|clean|clone|commit|config|"
    r"describe|diff|fetch|for-each-ref|grep|init|log|ls-files|ls-remote|ls-tree|merge|merge-base|mv|pull|push|rebase|"
    r"reflog|remote|reset|restore|rev-list|rev-parse|revert|rm|shortlog|show|show-ref|stash|status|submodule|switch|"
    r"symbolic-ref|tag|worktree"
)


class GitCall(NamedTuple):
    folder: str
    subcommand: str
    arguments: list[str]
    settings: list[str]

    @property
    def repository(self) -> Location | None:
        return find_repository(self.folder) if is_known(self.folder) else None


def read(command: Command) -> GitCall | None:
    """None unless it is git with a subcommand that would do something."""
    if command.program not in ("git", "hub"):
        return None
    parsed = options.parse(command.arguments, _GLOBAL_VALUED, stop=True)
    if not parsed.operands or parsed.has("--help -h") or parsed.operands[1:2] in (["--help"], ["-h"]):
        return None
    folder = command.cwd
    for each in parsed.values("-C --work-tree") or map(os.path.dirname, parsed.values("--git-dir")):
        folder = absolute(folder, each or ".")
    return GitCall(folder, parsed.operands[0], parsed.operands[1:], parsed.values("-c"))


def plain(command: Command) -> tuple[str, tuple[str, ...]]:
    """The program and its arguments, without the options that git takes before its subcommand."""
    call = read(command)
    return command.program, (call.subcommand, *call.arguments) if call else command.arguments


def branch_at(call: GitCall, switched_to: str | None) -> str:
    if switched_to is not None:
        return switched_to
    repository = call.repository
    return git.branch(repository.git_dir) if repository else UNKNOWN


def branch_after(call: GitCall) -> str | None:
    """The branch that the command leaves checked out, if it changes it."""
    parsed = options.parse(call.arguments, _SWITCH_VALUED if call.subcommand != "branch" else "")
    if call.subcommand == "branch":
        return parsed.operands[0] if parsed.has("-m -M --move") and len(parsed.operands) == 1 else None
    if call.subcommand not in ("checkout", "switch"):
        return None
    if created := parsed.values("-b -B -c -C --create --force-create --orphan"):
        return created[-1]
    if len(parsed.operands) != 1 or parsed.before_dashes == 0:
        return None
    (name,) = parsed.operands
    if parsed.has("--detach -d") or name == "-":
        return UNKNOWN
    if parsed.has("-t --track"):
        return name.partition("/")[2]
    return None if call.subcommand == "checkout" and looks_like_path(call, name) else name


def looks_like_path(call: GitCall, word: str) -> bool:
    """Whether `git checkout WORD` means a file. As in git, a branch of that name wins."""
    is_pattern = any(sign in word for sign in ("*", "?", SOME)) or word.startswith(":")
    repository = call.repository
    is_branch = repository is not None and os.path.isfile(f"{repository.common_dir}/refs/heads/{word}")
    return not is_branch and (is_pattern or word == "." or os.path.lexists(absolute(call.folder, word)))


def alias_of(call: GitCall, budget: Budget) -> str:
    """What the subcommand stands for, if it is an alias."""
    if _BUILT_IN.fullmatch(call.subcommand) or not re.fullmatch(r"[\w-]+", call.subcommand):
        return ""
    given = dict(setting.partition("=")[::2] for setting in call.settings).get(f"alias.{call.subcommand}")
    if given:
        return given
    budget.spend_git_question()
    folder = call.repository.root if call.repository else os.sep
    return git_repository.alias(folder, call.subcommand)
