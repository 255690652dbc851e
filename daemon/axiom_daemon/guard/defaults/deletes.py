"""Recursive and glob deletes of anything but the project's own files and temporary ones."""

import fnmatch
import os
import re
from collections.abc import Iterator

from axiom_daemon.checks.activity import Activity
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.guard.defaults.repository import Repository, is_move
from axiom_daemon.records.reading import is_inside
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import SOME, UNKNOWN

_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/private/var/folders", "/dev/shm")
_VITAL_FOLDERS = (".git", ".axiom")
_GIT_HISTORY = (".git/objects", ".git/refs", ".git/*")
# `folder/*` and an unfiltered search take everything in the folder.
_EVERYTHING_IN_FOLDER = re.compile(rf"(/{SOME})?/(\*+|\.\*|\.\[!\.\]\*)$")
_SPELL_IT_OUT = "Write the path out, or set the variable in the same command."


def objections(activity: Activity, context: CallContext) -> Iterator[Objection]:
    """Yield the objections of `delete-outside`, `delete-glob`, `delete-project` and `delete-unresolved`."""
    repository = Repository(context.location, context.home)
    for access in activity.accesses:
        if access.mode != "delete":
            continue
        if repository.is_harmed_by(access):
            yield _deletes_project(access.path)
        elif access.is_recursive or _moves_git_folder(access):
            objection = _judge(access.path, context)
            if objection:
                yield objection
        elif _is_glob_outside_project(access, context):
            reason = "This deletes whatever the glob matches, outside the project."
            yield objection_by("delete-glob", access.path, reason, "List the matches, and name those that you mean.")


def _is_glob_outside_project(access: Access, context: CallContext) -> bool:
    path = access.path
    is_glob = "*" in path or "?" in path
    if not is_glob or not path.startswith("/") or (access.command and access.command.program in ("mv", "trash")):
        return False
    return context.relative(path) is None and not is_temporary(path, context)


def _moves_git_folder(access: Access) -> bool:
    return is_move(access) and os.path.basename(access.path) == ".git"


def _deletes_project(path: str) -> Objection:
    reason = "This would delete the project itself, its git history or its decisions."
    advice = "Name the build output or files that you mean. For a worktree, use `git worktree`."
    return objection_by("delete-project", path, reason, advice)


def _judge(path: str, context: CallContext) -> Objection | None:
    if not path.startswith("/"):
        reason = "The target of this recursive delete is not known until it runs."
        return objection_by("delete-unresolved", path, reason, _SPELL_IT_OUT, is_a_doubt=True)
    relative_path = context.relative(path)
    if relative_path is None:
        return _judge_outside_project(path, context)
    if _takes_vital_folder(relative_path) or _takes_whole_checkout(path, context):
        return _deletes_project(path)
    if relative_path == UNKNOWN:
        reason = "If the variable is empty, this deletes the whole project."
        return objection_by("delete-unresolved", path, reason, _SPELL_IT_OUT, is_a_doubt=True)
    return None


def _judge_outside_project(path: str, context: CallContext) -> Objection | None:
    if is_temporary(path, context):
        return None
    folder = _emptied_folder(path)
    if folder == "/":
        loss = "the whole file system"
    elif folder == context.home:
        loss = "the home directory"
    else:
        loss = "files outside the project"
    reason = f"This would recursively delete {loss}."
    advice = "If it must go, ask the user to delete it."
    return objection_by("delete-outside", path, reason, advice, is_a_doubt=UNKNOWN in path)


def _emptied_folder(path: str) -> str:
    return _EVERYTHING_IN_FOLDER.sub("", path) or "/"


def _takes_whole_checkout(path: str, context: CallContext) -> bool:
    folder = _emptied_folder(path)
    # Asked of a file in the folder, since the top of another checkout may itself lie inside this one.
    return folder == context.location.root or context.relative(f"{folder}/.git") == ".git"


def _takes_vital_folder(relative_path: str) -> bool:
    if relative_path in _GIT_HISTORY:
        return True
    # A search from the top of the checkout finds what is at the top too.
    pattern = relative_path.removeprefix(f"{SOME}/")
    # In the shell, only a pattern that starts with a dot matches a hidden name.
    if "/" in pattern or not pattern.startswith("."):
        return False
    return any(fnmatch.fnmatchcase(name, pattern) for name in _VITAL_FOLDERS)


def is_temporary(path: str, context: CallContext) -> bool:
    """Say whether the path is under a temporary folder, and clear of a home or project that happens to lie there too."""
    for folder in (*_TEMP_FOLDERS, os.path.realpath(context.temp)):
        if folder in ("/", context.home, path) or not is_inside(folder, path):
            continue
        # A home under /tmp is not temporary, but a temporary folder in the home is.
        if is_inside(context.home, path) and not is_inside(context.home, folder):
            continue
        return not _may_hold(path, context.home) and not _may_hold(path, context.location.root)
    return False


def _may_hold(pattern: str, folder: str) -> bool:
    """Say whether the pattern matches `folder` or a folder above it."""
    depth = pattern.count("/") + 1
    ancestor = "/".join(folder.split("/")[:depth])
    return fnmatch.fnmatchcase(ancestor, pattern.replace(SOME, "*"))
