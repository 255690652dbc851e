"""Matching ast-grep rules. Each rule is given as the JSON of its `rule`, `constraints` and `utils`."""

import functools
import json
import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser import trees

_MOST_MATCHES = 1000
_MAX_OUTLINE_LINES = 60
_MAX_LEAF_CHARACTERS = 30
_CAUSE = re.compile(r"^ +\d+: ", re.MULTILINE)
# ast-grep finds a child by its field, but cannot say which field a child is in.
_USUAL_FIELDS = """
    name function arguments object property attribute field value left right type body parameters condition
    consequence alternative return_type declarator source module_name key operand method receiver pattern scope
""".split()

_load = functools.lru_cache(maxsize=1024)(json.loads)


def matches(grammar: str, source: str, rules: tuple[str, ...]) -> Iterator[tuple[str, list[int]]]:
    """Yield one row when the source is parsed, then one for each rule, with the lines that its matches start on."""
    root = trees.parse(grammar, source)
    yield "", []
    for rule in rules:
        try:
            nodes = root.find_all(_load(rule))
        except RuntimeError:  # It is written for TypeScript and names a node that TSX lacks, or the reverse.
            nodes = []
        yield "", [node.range().start.line + 1 for node in nodes[:_MOST_MATCHES]]


def mistakes(grammar: str, rule: str) -> Iterator[tuple[str]]:
    """Yield what is wrong with a rule, if anything is."""
    try:
        trees.parse(grammar, "").find_all(_load(rule))
    except Exception as error:  # A misspelt key raises the base class itself.
        causes = _CAUSE.split(str(error).partition("Stack backtrace:")[0])
        yield (" ".join(causes[-1].split()),)


def outline(grammar: str, source: str) -> Iterator[tuple[str]]:
    """Yield the first lines of the source's tree: each named node's kind, and a leaf's text."""
    waiting: list[tuple[SgNode, int]] = [(trees.parse(grammar, source), 0)]
    for _ in range(_MAX_OUTLINE_LINES):
        if not waiting:
            return
        node, depth = waiting.pop()
        children = node.named_children()
        text = "" if children else f" {json.dumps(node.text()[:_MAX_LEAF_CHARACTERS], ensure_ascii=False)}"
        yield (f"{' ' * depth}{_field_of(node)}{node.kind()}{text}",)
        waiting += [(child, depth + 1) for child in reversed(children)]
    if waiting:
        yield ("…",)


def _field_of(node: SgNode) -> str:
    parent = node.parent()
    if parent is None:
        return ""
    for field in _USUAL_FIELDS:
        child = parent.field(field)
        if child is not None and child.range() == node.range():
            return f"{field}: "
    return ""
