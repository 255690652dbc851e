"""The imports in a source file. Tree-sitter tells them from comments and strings."""

import functools
import importlib
import re
from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from axiom_daemon.checks.uses import Ecosystem, Use

_PYTHON_QUERY = """
(import_statement name: [(dotted_name) @name (aliased_import name: (dotted_name) @name)])
(import_from_statement module_name: (dotted_name)) @from
(call function: (_) @function arguments: (argument_list . (string (string_content) @name))
  (#match? @function "^(__import__|(importlib[.])?import_module|pytest[.]importorskip)$"))
"""
_SCRIPT_QUERY = """
(import_statement source: (string (string_fragment) @name))
(export_statement source: (string (string_fragment) @name))
(call_expression function: (_) @function arguments: (arguments (_ . (string_fragment) @name .))
  (#match? @function "^(import|require|module[.]require)$"))
"""
_TYPESCRIPT_QUERY = _SCRIPT_QUERY + "(import_require_clause source: (string (string_fragment) @name))"
_RUST_QUERY = """
(use_declaration argument: (_) @use)
(extern_crate_declaration name: (identifier) @name)
(mod_item name: (identifier) @local)
(scoped_identifier path: (identifier) @path)
(scoped_type_identifier path: (identifier) @path)
(token_tree (identifier) @path . "::")
"""
_SCRIPT_HINT = rb"\b(?:import|require|from)\b[\s(]*(?:/\*.*?\*/\s*)?['\"`][^\n]*"


class Grammar(NamedTuple):
    ecosystem: Ecosystem
    module: str
    function: str
    query: str
    hint: re.Pattern[bytes]
    """Matches every line that could hold an import, and many that do not."""


_JAVASCRIPT = Grammar("npm", "javascript", "language", _SCRIPT_QUERY, re.compile(_SCRIPT_HINT))
_TYPESCRIPT = _JAVASCRIPT._replace(module="typescript", function="language_typescript", query=_TYPESCRIPT_QUERY)
_PYTHON = Grammar("pypi", "python", "language", _PYTHON_QUERY, re.compile(rb"import(?: *\([^)]*|(?:[^\n\\]|\\\n?)*)"))
_GRAMMARS = {
    **dict.fromkeys(("py", "pyi", "pyw"), _PYTHON),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), _JAVASCRIPT),
    **dict.fromkeys(("ts", "mts", "cts", "vue", "svelte", "astro"), _TYPESCRIPT),
    "tsx": _TYPESCRIPT._replace(function="language_tsx"),
    "go": Grammar(
        "go",
        "go",
        "language",
        "(import_spec path: (_ (_) @name))",
        re.compile(rb"\bimport\b\s*(?:\((?s:.*?)(?:\n\)|\Z)|[^\n]*)"),
    ),
    "rs": Grammar("cargo", "rust", "language", _RUST_QUERY, re.compile(rb"\b(?:use|crate) [^;]*|::")),
}
_COMPONENTS = ("vue", "svelte", "astro")
_OUTSIDE_SCRIPT = re.compile(rb"(?s)(?:\A---\n(.*?)\n---|<script\b[^>]*>(.*?)</script>)|([^\n<]+|<)")
_FEW_NEEDLES = 20
_WORD = re.compile(rb"[a-z0-9]+")


def is_source(path: str) -> bool:
    return path.rpartition(".")[2] in _GRAMMARS


@functools.cache
def _load(grammar: Grammar) -> tuple[Language, Query]:
    language = Language(getattr(importlib.import_module(f"tree_sitter_{grammar.module}"), grammar.function)())
    return language, Query(language, grammar.query)


def imports_in(path: str, source: bytes, needles: Set[bytes]) -> list[Use]:
    """At least those imports that hold one of the `needles`. Parsing is the slow part, so it stops after the last."""
    extension = path.rpartition(".")[2]
    grammar = _GRAMMARS[extension]
    if extension in _COMPONENTS:
        source = _OUTSIDE_SCRIPT.sub(_only_script, source)
    if len(needles) < _FEW_NEEDLES and not any(map(source.lower().__contains__, needles)):
        return []
    last = 0
    for hint in grammar.hint.finditer(source):
        if not needles.isdisjoint(_WORD.findall(source[source.rfind(b"\n", 0, hint.start()) + 1 : hint.end()].lower())):
            last = hint.end()
    if not last:
        return []
    language, query = _load(grammar)
    cut = source.find(b"\n\n", last) if grammar.ecosystem != "cargo" else -1
    root = Parser(language).parse(source[:cut] if cut > 0 else source).root_node
    if cut > 0 and root.has_error:  # The cut fell inside a block or a string.
        root = Parser(language).parse(source).root_node
    captures = QueryCursor(query).captures(root)
    uses = [
        Use(grammar.ecosystem, _text(node), node.start_point.row + 1, "import") for node in captures.get("name", ())
    ]
    uses += [use for node in captures.get("from", ()) for use in _from_import(node)]
    return sorted([*uses, *_rust_uses(captures.get)], key=lambda use: use.line)


def _only_script(match: re.Match[bytes]) -> bytes:
    """Blank out a component's markup, keeping its lines where they are."""
    group = 1 if match[1] is not None else 2
    return (
        b""
        if match[3]
        else b"\n" * match.string.count(b"\n", match.start(), match.start(group)) + match[group] + b"\n" * (group == 1)
    )


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _from_import(node: Node) -> Iterator[Use]:
    module, line = _text(node.child_by_field_name("module_name")), node.start_point.row + 1
    names = [_text(each.child_by_field_name("name") or each) for each in node.children_by_field_name("name")]
    return (Use("pypi", name, line, "import") for name in [f"{module}.{each}" for each in names] or [module])


def _rust_uses(captured: Callable[[str, list[Node]], list[Node]]) -> Iterator[Use]:
    local = set(map(_text, captured("local", [])))
    imported = [(path, node) for node in captured("use", []) for path in _use_paths(node, "")]
    for path, node in imported:
        if path.partition("::")[0] not in local:
            yield Use("cargo", path.partition(" as ")[0], node.start_point.row + 1, "import")
    # After `use std::time`, `time::Instant` is not the crate `time`.
    local |= {re.split("::| as ", path)[-1] for path, _ in imported if "::" in path or " as " in path}
    in_use = [(node.start_byte, node.end_byte) for node in captured("use", [])]
    for node in captured("path", []):
        follows_path = (
            node.prev_sibling is not None
            and node.prev_sibling.type == "::"
            and node.prev_sibling.prev_sibling is not None
        )
        if (
            _text(node) not in local
            and not follows_path
            and not any(start <= node.start_byte < end for start, end in in_use)
        ):
            whole = node.parent if node.parent and node.parent.type != "token_tree" else node
            while whole.parent and whole.parent.type.startswith("scoped_"):
                whole = whole.parent
            yield Use("cargo", _text(whole), node.start_point.row + 1, "path")


def _use_paths(node: Node, prefix: str) -> Iterator[str]:
    if node.type == "scoped_use_list":
        head = _text(node.child_by_field_name("path"))
        yield from _use_paths(node.children[-1], f"{prefix}{head}::".removeprefix("::"))
    elif node.type == "use_list":
        yield from (
            path for child in node.named_children if "comment" not in child.type for path in _use_paths(child, prefix)
        )
    else:
        yield f"{prefix}{_text(node)}".removeprefix("::").removesuffix("::self")
