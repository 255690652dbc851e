"""Matching ast-grep rules. Each rule is given as the JSON of its `rule`, `constraints` and `utils`."""

import functools
import json
import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser import trees
from axiom_daemon.checks.parser.lines import LineNumbers
from axiom_daemon.checks.parser.nodes import offset_of

_MOST_MATCHES = 1000
# Past this, telling which rule each node matched costs more than a walk for each rule.
_MOST_SORTED_MATCHES = 25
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
    found = _match_together(root, [rule for rule in rules if _is_local(rule)])
    lines = LineNumbers(source)
    yield "", []
    for rule in rules:
        nodes = found[rule] if rule in found else _match(root, rule)
        yield "", [lines.at(offset_of(node)) for node in nodes[:_MOST_MATCHES]]


def _match(root: SgNode, rule: str) -> list[SgNode]:
    try:
        return root.find_all(_load(rule))
    except RuntimeError:  # It is written for TypeScript and names a node that TSX lacks, or the reverse.
        return []


def _is_local(rule: str) -> bool:
    """Say whether a rule stands alone and looks only near each node, so that it cannot be what stalls a job."""
    return _load(rule).keys() == {"rule"} and "stopBy" not in rule and rule.count("$$$") < 2


def _match_together(root: SgNode, rules: list[str]) -> dict[str, list[SgNode]]:
    """Match several rules in one walk of the tree, which costs more than any one of them. It may give up on all."""
    if len(rules) < 2:
        return {}
    try:
        nodes = root.find_all(any=[_load(rule)["rule"] for rule in rules])
    except RuntimeError:
        return {}
    if len(nodes) > _MOST_SORTED_MATCHES:
        return {}
    return {rule: [node for node in nodes if node.matches(**_load(rule)["rule"])] for rule in rules}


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
