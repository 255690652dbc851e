"""Git's answers about a checkout, kept until the files that they depend on change."""

import os
from typing import NamedTuple

from axiom_daemon.git import head, history
from axiom_daemon.records import layout
from axiom_daemon.stamps import stamp_of
from axiom_shims.location import Location


class Identity(NamedTuple):
    """What a new record says of where it came from."""

    author: str = ""
    branch: str = ""


class GitCache:
    """Any thread that may run git may use it. Its methods raise GitError."""

    def __init__(self) -> None:
        self._authors: dict[str, tuple[object, str]] = {}
        self._committed: dict[str, tuple[object, frozenset[str]]] = {}
        self._head_commits: dict[str, tuple[object, str]] = {}

    def identity(self, location: Location) -> Identity:
        stamps = [stamp_of(os.path.expanduser("~/.gitconfig")), stamp_of(f"{location.common_dir}/config")]
        cached = self._authors.get(location.root)
        if cached is None or cached[0] != stamps:
            cached = (stamps, head.user_name(location.root))
            self._authors[location.root] = cached
        return Identity(cached[1], head.branch(location.git_dir))

    def committed(self, location: Location) -> frozenset[str]:
        """Return the names under `.axiom/` that are in HEAD."""
        if not location.git_dir:
            return frozenset()
        stamps = _head_stamps(location)
        cached = self._committed.get(location.root)
        if cached is None or cached[0] != stamps:
            cached = (stamps, history.committed_names(location.root, layout.FOLDER))
            self._committed[location.root] = cached
        return cached[1]

    def head_commit(self, location: Location) -> str:
        """Return the id of HEAD's commit, or nothing before the first commit."""
        stamps = _head_stamps(location)
        cached = self._head_commits.get(location.root)
        if cached is None or cached[0] != stamps:
            cached = (stamps, head.commit_id(location.root))
            self._head_commits[location.root] = cached
        return cached[1]

    def forget(self, root: str) -> None:
        self._authors.pop(root, None)
        self._committed.pop(root, None)
        self._head_commits.pop(root, None)


def _head_stamps(location: Location) -> object:
    """Return a value that changes when HEAD does."""
    # A commit changes the reflog. Where there is none, it changes the index, as much else does.
    last_commit = stamp_of(f"{location.git_dir}/logs/HEAD") or stamp_of(f"{location.git_dir}/index")
    return [stamp_of(f"{location.git_dir}/HEAD"), last_commit]
