"""Whether sets of globs select any of a checkout's files, or of those that it has had."""

import functools
import os
from collections.abc import Iterable

from axiom_daemon.checks import listing
from axiom_daemon.checks.path_index import PathIndex
from axiom_daemon.git import head, history, stored
from axiom_daemon.records.scope import stems
from axiom_shims.location import Location

Scope = tuple[str, ...]
_MOST_WITNESSES = 100_000

_witnesses: dict[tuple[str, Scope], str] = {}
"""By checkout and scope, a file that the scope selects. While that exists, nothing needs listing."""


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
    paths = PathIndex(listing.list_files(location))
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
def _deleted(root: str, commit: str) -> PathIndex:
    return PathIndex(history.deleted_paths(root))
