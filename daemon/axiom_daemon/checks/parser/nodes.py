"""Reading the nodes of a syntax tree."""

from ast_grep_py import Rule, SgNode

Import = tuple[str, SgNode, str]
"""The name of a Use, the node whose line it is on, and its `how`."""

_QUOTES = ("string_start", "string_end")
_STRING_CONTENTS = ("string_content", "string_fragment")


def of_kinds(*kinds: str) -> Rule:
    """Return a rule for nodes of any of these kinds. Each search walks the whole tree, so a reader makes only one."""
    return {"any": [{"kind": kind} for kind in kinds]}


def with_field(kind: str, field: str, regex: str) -> Rule:
    """Return a rule for nodes of a kind in which the text of a field matches."""
    return {"kind": kind, "has": {"field": field, "regex": regex}}


def text_of(node: SgNode | None) -> str:
    return node.text() if node else ""


def parts_of(node: SgNode | None) -> list[SgNode]:
    """List a node's named children, without comments."""
    if node is None:
        return []
    return [child for child in node.named_children() if "comment" not in child.kind()]


def dotted_name(node: SgNode) -> str:
    """Return a name such as `a.b`, without the spaces and backticks that it may be written with."""
    return "".join(node.text().split()).replace("`", "")


def string_value(node: SgNode | None) -> str:
    """Return what a string literal holds, or nothing for a node that is none or has an interpolation."""
    parts = [part for part in parts_of(node) if part.kind() not in _QUOTES]
    if len(parts) == 1 and parts[0].kind() in _STRING_CONTENTS:
        return parts[0].text()
    return ""


def span_of(node: SgNode) -> tuple[int, int]:
    """Return the offsets, in characters, at which a node starts and ends."""
    # `range()` also counts the column, which takes quadratic time over the nodes of one long line.
    edit = node.replace("")
    return edit.start_pos, edit.end_pos


def offset_of(node: SgNode) -> int:
    """Return the number of characters before a node."""
    return span_of(node)[0]
