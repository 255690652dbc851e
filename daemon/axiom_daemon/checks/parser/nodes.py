"""Reading the nodes of a syntax tree."""

from tree_sitter import Node

Import = tuple[str, int, str]
"""The name, the line and the `how` of a Use."""


def text_of(node: Node | None) -> str:
    if node is None or node.text is None:
        return ""
    return node.text.decode(errors="replace")


def line_of(node: Node) -> int:
    return node.start_point.row + 1
