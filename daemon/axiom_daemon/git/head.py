"""Where a checkout's HEAD is, how it got there, and who commits there."""

import os
import re

from axiom_daemon.git import run
from axiom_shims.location import first_line

# While one of these is in the git directory, the checkout holds changes that were made, and checked, elsewhere.
_MERGING = ("MERGE_HEAD", "rebase-merge", "rebase-apply")
_REPLAYING = (*_MERGING, "CHERRY_PICK_HEAD", "REVERT_HEAD")
# A reflog entry that takes HEAD to other people's or another branch's commits. `git stash` resets to HEAD itself.
_MOVE = re.compile(rb"\t(?:checkout|pull|merge|rebase|commit \(merge\)|reset: moving to (?!HEAD$))", re.MULTILINE)


def branch(git_dir: str | None) -> str:
    """Return the branch that is checked out, or nothing if HEAD is detached."""
    if not git_dir:
        return ""
    head = first_line(f"{git_dir}/HEAD")
    if head == "ref: refs/heads/.invalid":  # The reftable format keeps HEAD elsewhere.
        return (run.ask(git_dir, "symbolic-ref", "--quiet", "--short", "HEAD") or "").strip()
    if head.startswith("ref: "):
        return head.removeprefix("ref: refs/heads/")
    return ""


def commit_id(root: str) -> str:
    """Return the id of HEAD's commit, or nothing before the first commit."""
    return (run.ask(root, "rev-parse", "--quiet", "--verify", "HEAD") or "").strip()


def user_name(root: str) -> str:
    """Return the name that git would put on a commit here."""
    name = run.ask(root, "config", "user.name") or os.environ.get("USER", "")
    return name.strip()


def origin_url(root: str) -> str:
    return (run.ask(root, "remote", "get-url", "origin") or "").strip()


def is_merging(git_dir: str) -> bool:
    """Say whether a merge or a rebase is unfinished."""
    return any(os.path.exists(f"{git_dir}/{name}") for name in _MERGING)


def is_replaying(git_dir: str) -> bool:
    """Say whether the next commit finishes a merge, a rebase, a cherry-pick or a revert."""
    return any(os.path.exists(f"{git_dir}/{name}") for name in _REPLAYING)


def reflog_size(git_dir: str) -> int:
    """Return the size of HEAD's reflog, to give to `has_moved_since` later."""
    try:
        return os.path.getsize(f"{git_dir}/logs/HEAD")
    except OSError:
        return 0


def has_moved_since(git_dir: str, earlier_reflog_size: int) -> bool:
    """Say whether a switch, pull, merge, rebase or reset has moved HEAD. With no reflog to read, assume so."""
    try:
        with open(f"{git_dir}/logs/HEAD", "rb") as reflog:
            reflog.seek(earlier_reflog_size)
            return _MOVE.search(reflog.read()) is not None
    except OSError:
        return True
