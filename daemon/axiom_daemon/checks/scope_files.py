"""Whether sets of globs select any of a checkout's files, or of those that it has had."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterable

from axiom_daemon.checks import listing
from axiom_daemon.git import head, history, stored
from axiom_daemon.records.scope import covers, stems
from axiom_shims.location import Location

Scope = tuple[str, ...]
_MOST_WITNESSES = 100_000

_witnesses: dict[tuple[str, Scope], str] = {}
"""By checkout and scope, a file that the scope selects. While that exists, nothing needs listing."""


class _Paths:
    """Paths by each name in them, so that a scope is tried only on those that have its folder."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._all = list(paths)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self._all:
            for name in path.split("/"):
                self._by_name[name].append(path)

    def first_in(self, scope: Scope) -> str | None:
        for stem in stems(scope):
            with_each_name = [self._by_name.get(name, []) for name in stem.split("/") if name]
            for path in min(with_each_name, key=len, default=self._all):
                if covers(scope, path):
                    return path
        return None


def with_files(location: Location, scopes: Iterable[Scope]) -> set[Scope]:
    """Return the scopes that select some file. Raises GitError."""
    root = location.root
    is_sparse = stored.may_leave_files_out(location.git_dir)
    found = set()
    unknown = []
    for scope in set(scopes):
        witness = _witnesses.get((root, scope))
        if witness and os.path.lexists(f"{root}/{witness}"):
            found.add(scope)
        elif is_sparse or any(_may_select(root, glob) for glob in scope):
            unknown.append(scope)
    if not unknown:
        return found
    if len(_witnesses) > _MOST_WITNESSES:
        _witnesses.clear()
    paths = _Paths(listing.list_files(location))
    for scope in unknown:
        if witness := paths.first_in(scope):
            _witnesses[root, scope] = witness
            found.add(scope)
    return found


def _may_select(root: str, glob: str) -> bool:
    """A glob that starts at the top selects nothing if its folder is missing."""
    starts_at_top = "/" in glob.rstrip("/") and "{" not in glob
    return not starts_at_top or os.path.lexists(f"{root}/{stems((glob,))[0].rstrip('/')}")


def with_deleted_files(location: Location, scopes: Iterable[Scope]) -> set[Scope]:
    """Return the scopes that select a file which a recent commit deleted."""
    wanted = set(scopes)
    if not wanted or not location.git_dir:
        return set()
    deleted = _deleted(location.root, head.commit_id(location.root))
    return {scope for scope in wanted if deleted.first_in(scope)}


@functools.lru_cache(maxsize=1)
def _deleted(root: str, commit: str) -> _Paths:
    return _Paths(history.deleted_paths(root))
