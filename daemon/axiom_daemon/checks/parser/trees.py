"""Parsing source code with ast-grep."""

import functools

from ast_grep_py import SgNode, SgRoot


@functools.lru_cache(maxsize=1)
def parse(grammar: str, source: str) -> SgNode:
    """Return the root of the source's tree. The last is kept, since the jobs for one file come one after another."""
    return SgRoot(source, grammar).root()
