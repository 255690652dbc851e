"""Recursive deletes of anything but the project's own files and temporary ones."""

import fnmatch
import os
import re
from collections.abc import Iterator

from axiom_daemon.checks.activity import Activity
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.records.reading import is_inside
from axiom_daemon.shell.command import SOME, UNKNOWN

_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/private/var/folders", "/dev/shm")
_VITAL = (".git", ".axiom")
_BY_HAND = "If it must go, ask the user to delete it."


def objections(activity: Activity, context: CallContext) -> Iterator[Objection]:
    for access in activity.accesses:
        if access.mode == "delete" and access.is_recursive and (objection := _judge(access.path, context)):
            yield objection


def _judge(path: str, context: CallContext) -> Objection | None:
    if not path.startswith("/"):
        reason = "The target of this recursive delete is not known until it runs."
        return Objection(
            "delete-unresolved", "ask", path, reason, "Write the path out, or set the variable in the same command."
        )
    # `folder/*` and an unfiltered search take everything in the folder.
    whole = re.sub(rf"(/{SOME})?/(\*+|\.\*|\.\[!\.\]\*)$", "", path) or "/"
    root = context.location.root
    if (inside := context.relative(path)) is not None:
        parts = inside.split("/")
        names = parts[:1] + parts[-1:] * (parts[0] == SOME and len(parts) == 2)
        takes_history = parts[0] == ".git" and (
            len(parts) == 1 or (len(parts) == 2 and re.fullmatch(r"objects|refs|\*", parts[1]))
        )
        takes_records = (
            len(parts) <= 2
            and any(_matches(name, vital) for name in names for vital in _VITAL)
            and (len(parts) == 1 or parts[0] == SOME)
        )
        if whole == root or context.relative(whole) == "." or takes_history or takes_records:
            reason = "This would delete the project itself, its git history or its decisions."
            return Objection("delete-project", "deny", path, reason, "Name the build output or files that you mean.")
        if inside == UNKNOWN:
            reason = "If the variable is empty, this deletes the whole project."
            return Objection(
                "delete-unresolved", "ask", path, reason, "Write the path out, or set the variable in the same command."
            )
        return None
    if _is_temporary(path, context):
        return None
    what = (
        "the whole file system"
        if whole == "/"
        else "the home directory"
        if whole == context.home
        else "files outside the project"
    )
    return Objection("delete-outside", "deny", path, f"This would recursively delete {what}.", _BY_HAND)


def _matches(pattern: str, name: str) -> bool:
    return pattern.startswith(".") and fnmatch.fnmatchcase(name, pattern)


def _is_temporary(path: str, context: CallContext) -> bool:
    """Under a temporary folder, and neither holding nor part of a home or project that happens to lie there too."""
    kept = (context.home, context.location.root)
    depth = path.count("/") + 1
    if any(fnmatch.fnmatchcase("/".join(each.split("/")[:depth]), path.replace(SOME, "*")) for each in kept):
        return False
    folders = (*_TEMP_FOLDERS, os.path.realpath(context.temp))
    return any(
        path != folder and folder not in ("/", context.home) and is_inside(folder, path)
        for folder in folders
        if not is_inside(context.home, path) or is_inside(context.home, folder)
    )
