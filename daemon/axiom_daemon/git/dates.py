"""When files were first committed, and by whom."""

from typing import NamedTuple

from axiom_daemon.git import run


class FirstCommit(NamedTuple):
    author: str
    date: str
    """The author's date, in ISO 8601."""


def first_commits(folder: str) -> dict[str, FirstCommit]:
    """Find the commit that added each file under `folder`, by the file's absolute path. Raises GitError.

    Finds none outside a repository, or in a shallow clone, whose oldest commit seems to add every file.
    """
    is_shallow = run.ask(folder, "rev-parse", "--is-shallow-repository")
    if is_shallow is None or is_shallow.strip() != "false":
        return {}
    added_files = ("--diff-filter=A", "--no-renames", "--relative", "--name-only")
    log = run.ask(folder, "log", *added_files, "-z", "--format=%x01%an%x00%aI", "--", ".") or ""
    commits = {}
    for entry in log.split("\x01")[1:]:  # Newest first, so the oldest commit is the one that stays.
        author, date, *names = entry.split("\0")
        for name in names:
            if relative_path := name.lstrip("\n"):
                commits[f"{folder}/{relative_path}"] = FirstCommit(author, date)
    return commits
