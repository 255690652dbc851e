"""The trailers of the commits in a repository's history."""

from typing import NamedTuple

from axiom_daemon.git import run

_HISTORY_SECONDS = 120


class Commit(NamedTuple):
    short_hash: str
    author: str
    date: str
    trailers: str
    """One `Name: value` a line."""


_FORMAT = "%h%x00%an%x00%aI%x00%(trailers:only,unfold)"


def resolve_commit(root: str, name: str) -> str:
    """Return the hash of the commit that `name` means, or nothing if it means no commit."""
    output = run.ask(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
    return (output or "").strip()


def commits_with(root: str, trailer: str, *, after_commit: str = "", since_time: str = "") -> list[Commit]:
    """Return HEAD's commits with a line that starts with `trailer`, in any case, oldest first. Raises GitError."""
    arguments = ["log", "--reverse", "-z", "-i", f"--grep=^{trailer}", f"--format={_FORMAT}"]
    if after_commit:
        arguments.append(f"{after_commit}..HEAD")
    if since_time:
        arguments.append(f"--since={since_time}")
    log = run.required(root, *arguments, "--", seconds=_HISTORY_SECONDS)
    # A NUL ends each commit, as well as parting its fields.
    fields = log.split("\0")[:-1]
    width = len(Commit._fields)
    return [Commit(*fields[start : start + width]) for start in range(0, len(fields), width)]
