"""Where a checkout's HEAD is, and who commits there."""

import os

from axiom_daemon.git import run
from axiom_shims.location import Location, first_line

# While one of these is in the git directory, the checkout holds changes that were made elsewhere.
_REPLAYING = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def branch(git_dir: str | None) -> str:
    """Return the branch that is checked out, or nothing if HEAD is detached."""
    if not git_dir:
        return ""
    head = first_line(f"{git_dir}/HEAD")
    if head == "ref: refs/heads/.invalid":  # The reftable format keeps HEAD elsewhere.
        return (run.ask(git_dir, "symbolic-ref", "--quiet", "HEAD") or "").strip().removeprefix("refs/heads/")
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


def is_replaying(location: Location) -> bool:
    """Say whether the next commit finishes a merge, a rebase, a cherry-pick or a revert."""
    return any(os.path.exists(f"{location.git_dir}/{name}") for name in _REPLAYING)
