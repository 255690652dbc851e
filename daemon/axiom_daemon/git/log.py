"""Commits with their messages and the names of their files."""

import os
import re
from typing import NamedTuple

from axiom_daemon.git import run
from axiom_daemon.git.errors import GitError

TRUNKS = ("main", "master", "trunk", "develop")
_MOST_COMMITS = 200
_SHORT_ID_CHARACTERS = 8
# GitHub adds these lines itself when it squashes a branch or commits a suggestion, so they are nobody's message.
_GITHUB = "noreply@github.com"
_CO_AUTHOR = re.compile(r"(?im)^co-authored-by: .*\n?")


class Logged(NamedTuple):
    id: str
    parent: str
    """Empty for a first commit."""
    message: str
    paths: tuple[str, ...]
    deleted: tuple[str, ...]

    @property
    def short_id(self) -> str:
        return self.id[:_SHORT_ID_CHARACTERS]


def between(root: str, base: str, last: str) -> list[Logged]:
    """List the commits that `last` has and `base` lacks, the latest first, without merges. Raises GitError."""
    return _log(root, f"{base}..{last}" if base else last)


def recent(root: str, count: int) -> list[Logged]:
    """List HEAD's latest commits, without merges. There are none before the first."""
    try:
        return _log(root, f"--max-count={count}", "HEAD")
    except GitError:
        return []


def unpushed(root: str, revision: str = "HEAD") -> list[Logged]:
    """List a revision's latest commits that no remote has."""
    try:
        return _log(root, f"--max-count={_MOST_COMMITS}", "--not", "--remotes", "--not", "--end-of-options", revision)
    except GitError:  # There is no such commit yet.
        return []


def only_on_branch(root: str, branch: str) -> list[Logged]:
    """List the commits that HEAD's branch has and no other does. A trunk has none of its own."""
    if not branch or branch in TRUNKS:
        return []
    return _not_in(root, f"--exclude={branch}", "--branches", f"--exclude=*/{branch}", "--remotes")


def since_trunk(root: str) -> list[Logged]:
    """List the commits that HEAD has and no trunk does. Where no trunk has a usual name, there are none."""
    # Git takes a pattern with no wildcard for a folder of branches.
    globs = [f"{trunk[:-1]}[{trunk[-1]}]" for trunk in TRUNKS]
    return _not_in(root, *(f"--branches={glob}" for glob in globs), *(f"--remotes=*/{glob}" for glob in globs))


def _not_in(root: str, *others: str) -> list[Logged]:
    try:
        commits = _log(root, f"--max-count={_MOST_COMMITS}", "--first-parent", "HEAD", "--not", *others)
    except GitError:  # There is no commit yet.
        return []
    is_a_trunk = len(commits) == _MOST_COMMITS or any(not commit.parent for commit in commits)
    return [] if is_a_trunk else commits


def paths_in(commits: list[Logged]) -> set[str]:
    return {path for commit in commits for path in commit.paths}


def _log(root: str, *selection: str) -> list[Logged]:
    separator = os.urandom(16).hex()  # A message could hold any fixed one.
    options = ("--no-merges", "--no-renames", "--root", "--name-status", "-z")
    output = run.required(root, "log", *options, f"--format={separator}%H %P%x00%ce%x00%B", *selection, "--")
    commits = []
    for entry in output.split(separator)[1:]:
        ids, committer, message, *fields = entry.split("\0")
        if committer == _GITHUB:
            message = _CO_AUTHOR.sub("", message)
        commit_id, _, parent = ids.partition(" ")
        statuses = dict(zip(fields[1::2], fields[::2], strict=False))
        deleted = tuple(path for path, status in statuses.items() if status.strip() == "D")
        commits.append(Logged(commit_id, parent, message, tuple(statuses), deleted))
    return commits
