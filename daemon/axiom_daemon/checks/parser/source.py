"""The imports in source code. Tree-sitter tells them from comments and strings."""

import functools
import importlib
import re
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from axiom_daemon.checks.parser import rust
from axiom_daemon.checks.parser.nodes import Import, line_of, text_of

_PYTHON_QUERY = """
(import_statement name: [(dotted_name) @name (aliased_import name: (dotted_name) @name)])
(import_from_statement module_name: (dotted_name)) @from
(call function: (_) @function arguments: (argument_list . (string (string_content) @name))
  (#match? @function "^(__import__|(importlib[.])?import_module|pytest[.]importorskip)$"))
"""
_JAVASCRIPT_QUERY = """
(import_statement source: (string (string_fragment) @name))
(export_statement source: (string (string_fragment) @name))
(call_expression function: (_) @function arguments: (arguments (_ . (string_fragment) @name .))
  (#match? @function "^(import|require|module[.]require)$"))
"""
_TYPESCRIPT_QUERY = _JAVASCRIPT_QUERY + "(import_require_clause source: (string (string_fragment) @name))"
_GO_QUERY = "(import_spec path: (_ (_) @name))"
# Each grammar's module, the function there that loads it, and its query.
_GRAMMARS = {
    "python": ("tree_sitter_python", "language", _PYTHON_QUERY),
    "javascript": ("tree_sitter_javascript", "language", _JAVASCRIPT_QUERY),
    "typescript": ("tree_sitter_typescript", "language_typescript", _TYPESCRIPT_QUERY),
    "tsx": ("tree_sitter_typescript", "language_tsx", _TYPESCRIPT_QUERY),
    "go": ("tree_sitter_go", "language", _GO_QUERY),
    "rust": ("tree_sitter_rust", "language", rust.QUERY),
}
# Comments and strings are matched only so that what looks like a statement inside them is passed over.
_PYTHON_TOKEN = rb"""(?msx)
    \#[^\n]*
  | \"\"\" (?:\\.|.)*? (?:\"\"\"|\Z)
  | ''' (?:\\.|.)*? (?:'''|\Z)
  | " (?:\\.|[^"\n])* "?
  | ' (?:\\.|[^'\n])* '?
  | ^[ \t]* (?P<statement> (?:import|from)[ \t] (?:\\\r?\n|[\w \t.,*])+ (?:\( (?:\#[^\n]*|[\w\s,])*+ \))? )
"""


@functools.cache
def _load(grammar: str) -> tuple[Parser, Query]:
    module_name, function_name, query = _GRAMMARS[grammar]
    module = importlib.import_module(module_name)
    language = Language(getattr(module, function_name)())
    return Parser(language), Query(language, query)


def imports(grammar: str, source: bytes, end: int) -> Iterator[Import]:
    """Yield the imports in `source`. Those after the offset `end` may be left out, since parsing is the slow part."""
    parser, query = _load(grammar)
    root = parser.parse(source[:end]).root_node
    if end < len(source) and root.has_error:  # The cut fell inside a block or a string.
        root = parser.parse(source).root_node
    captures = QueryCursor(query).captures(root)
    for node in captures.get("name", []):
        yield text_of(node), line_of(node), "import"
    for node in captures.get("from", []):
        yield from _from_import(node)
    if grammar == "rust":
        yield from rust.imports(captures)


def _from_import(statement: Node) -> Iterator[Import]:
    """Yield `a.b` and `a.c` for Python's `from a import b, c`, and `a` for `from a import *`."""
    module = text_of(statement.child_by_field_name("module_name"))
    members = statement.children_by_field_name("name")
    if not members:
        yield module, line_of(statement), "import"
    for member in members:
        name = member.child_by_field_name("name") or member  # Without its alias.
        yield f"{module}.{text_of(name)}", line_of(statement), "import"


def python_import_statements(source: bytes) -> Iterator[Import]:
    """Yield the imports of the statements that start a line, for a Python file that cannot be parsed whole."""
    statements = bytearray()
    position = 0
    for token in re.finditer(_PYTHON_TOKEN, source):
        if token["statement"]:
            # Each statement stays on its own line, without its indentation.
            statements += b"\n" * source.count(b"\n", position, token.start())
            statements += token["statement"]
            position = token.end()
    return imports("python", bytes(statements), len(statements))
