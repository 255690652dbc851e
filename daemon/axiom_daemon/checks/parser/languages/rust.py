"""The crates and modules that Rust code uses, by `use` or by a path in an expression."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser.nodes import Import, of_kinds, offset_of, parts_of, span_of, text_of

_PATH_STARTS = ("identifier", "crate", "super", "self")
_ITEM = of_kinds("use_declaration", "extern_crate_declaration", "mod_item")
_PATH = of_kinds("scoped_identifier", "scoped_type_identifier", "token_tree")


def imports(root: SgNode) -> Iterator[Import]:
    """Yield each path. One that starts in the file's own module starts with `self`, as seen from the file's top."""
    nodes: defaultdict[str, list[SgNode]] = defaultdict(list)
    for node in root.find_all(any=[_ITEM, _PATH]):
        nodes[node.kind()].append(node)
    for declaration in nodes["extern_crate_declaration"]:
        yield text_of(declaration.field("name")), declaration, "import"

    own_modules = {text_of(module.field("name")) for module in nodes["mod_item"]}
    imported_names = set()
    for declaration in nodes["use_declaration"]:
        for path in _paths_in(declaration):
            yield _from_top_of_file(path.partition(" as ")[0], declaration, own_modules), declaration, "import"
            if "::" in path or " as " in path:
                # After `use std::time`, `time::Instant` is not the crate `time`.
                imported_names.add(re.split("::| as ", path)[-1])

    spans = [span_of(declaration) for declaration in nodes["use_declaration"]]
    for path, node in _paths_in_code(nodes):
        if path.partition("::")[0] not in imported_names and not _is_within(node, spans):
            yield _from_top_of_file(path, node, own_modules), node, "path"


def _paths_in(declaration: SgNode) -> Iterator[str]:
    """Yield `a::b` and `a::c` for `use a::{b, c}`. It does not recurse, since the lists nest without limit."""
    waiting = [(node, "") for node in declaration.field_children("argument")]
    while waiting:
        node, prefix = waiting.pop()
        if node.kind() == "scoped_use_list":
            head = text_of(node.field("path"))
            waiting.append((node.children()[-1], f"{prefix}{head}::".removeprefix("::")))
        elif node.kind() == "use_list":
            waiting += [(child, prefix) for child in reversed(parts_of(node))]
        else:
            yield f"{prefix}{node.text()}".removeprefix("::").removesuffix("::self")


def _paths_in_code(nodes: dict[str, list[SgNode]]) -> Iterator[tuple[str, SgNode]]:
    for node in nodes["scoped_identifier"] + nodes["scoped_type_identifier"]:
        start = node.field("path")
        if start and start.kind() in _PATH_STARTS:
            yield _whole_path(node).text(), start
    for token_tree in nodes["token_tree"]:
        yield from _paths_among(token_tree.children())


def _whole_path(node: SgNode) -> SgNode:
    parent = node.parent()
    while parent and parent.kind().startswith("scoped_"):
        node, parent = parent, parent.parent()
    return node


def _paths_among(tokens: list[SgNode]) -> Iterator[tuple[str, SgNode]]:
    """Yield the paths among a macro's tokens, which the grammar does not group."""
    kinds = [token.kind() for token in tokens]
    for start in range(1, len(tokens) - 1):
        if kinds[start] not in _PATH_STARTS or kinds[start + 1] != "::" or kinds[start - 1] == "::":
            continue
        end = start + 1
        while end + 1 < len(tokens) and kinds[end] == "::" and kinds[end + 1] in _PATH_STARTS:
            end += 2
        yield "".join(token.text() for token in tokens[start:end]), tokens[start]


def _is_within(node: SgNode, spans: list[tuple[int, int]]) -> bool:
    """Tell whether the node starts in one of the spans, which are in the file's order."""
    offset = offset_of(node)
    following = bisect.bisect_right(spans, offset, key=lambda span: span[0])
    if following == 0:
        return False
    _, end = spans[following - 1]
    return offset < end


def _from_top_of_file(path: str, node: SgNode, own_modules: set[str]) -> str:
    """Respell a relative path, so that `super::a` inside `mod tests { ... }` becomes `self::a`."""
    parts = path.split("::")
    if parts[0] in own_modules:
        return f"self::{path}"
    if parts[0] not in ("self", "super"):
        return path
    enclosing = [text_of(outer.field("name")) for outer in reversed(node.ancestors()) if outer.kind() == "mod_item"]
    if parts[0] == "self":
        parts.pop(0)
    while enclosing and parts[:1] == ["super"]:
        enclosing.pop()
        parts.pop(0)
    if parts[:1] == ["super"]:
        return "::".join(parts)
    return "::".join(["self", *enclosing, *parts])
