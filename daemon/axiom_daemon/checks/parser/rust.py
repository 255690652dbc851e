"""The crates that Rust code uses, by `use` or by a path in an expression."""

import bisect
import re
from collections.abc import Iterator

from tree_sitter import Node

from axiom_daemon.checks.parser.nodes import Import, line_of, text_of

QUERY = """
(use_declaration argument: (_) @use)
(extern_crate_declaration name: (identifier) @name)
(mod_item name: (identifier) @local)
(scoped_identifier path: (identifier) @path)
(scoped_type_identifier path: (identifier) @path)
(token_tree (identifier) @path . "::")
"""


def imports(captures: dict[str, list[Node]]) -> Iterator[Import]:
    """Yield each path in the query's captures that starts with a name which the file does not define."""
    declarations = sorted(captures.get("use", []), key=lambda node: node.start_byte)
    own_modules = {text_of(node) for node in captures.get("local", [])}
    local_names = set(own_modules)
    for declaration in declarations:
        for path in _paths_in(declaration):
            if path.partition("::")[0] not in own_modules:
                yield path.partition(" as ")[0], line_of(declaration), "import"
            if "::" in path or " as " in path:
                # After `use std::time`, `time::Instant` is not the crate `time`.
                local_names.add(re.split("::| as ", path)[-1])

    for node in captures.get("path", []):
        if text_of(node) in local_names or _continues_a_path(node) or _is_within(node, declarations):
            continue
        yield text_of(_whole_path(node)), line_of(node), "path"


def _paths_in(declaration: Node) -> Iterator[str]:
    """Yield `a::b` and `a::c` for `use a::{b, c}`. It does not recurse, since the lists nest without limit."""
    waiting = [(declaration, "")]
    while waiting:
        node, prefix = waiting.pop()
        if node.type == "scoped_use_list":
            head = text_of(node.child_by_field_name("path"))
            waiting.append((node.children[-1], f"{prefix}{head}::".removeprefix("::")))
        elif node.type == "use_list":
            waiting += [(child, prefix) for child in reversed(node.named_children) if "comment" not in child.type]
        else:
            yield f"{prefix}{text_of(node)}".removeprefix("::").removesuffix("::self")


def _continues_a_path(node: Node) -> bool:
    """Tell whether the node is the `b` of `a::b::c` among a macro's tokens."""
    previous = node.prev_sibling
    return previous is not None and previous.type == "::" and previous.prev_sibling is not None


def _is_within(node: Node, declarations: list[Node]) -> bool:
    """Tell whether the node is part of one of the declarations, which are in the file's order."""
    following = bisect.bisect_right(declarations, node.start_byte, key=lambda declaration: declaration.start_byte)
    return following > 0 and node.start_byte < declarations[following - 1].end_byte


def _whole_path(first_name: Node) -> Node:
    whole = first_name
    if whole.parent and whole.parent.type != "token_tree":
        whole = whole.parent
    while whole.parent and whole.parent.type.startswith("scoped_"):
        whole = whole.parent
    return whole
