"""Python's `import` and `from` statements, and the calls that import a module by name."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser.nodes import Import, dotted_name, of_kinds, parts_of, string_value, text_of, with_field

_STATEMENT = of_kinds("import_statement", "import_from_statement")
_CALL = with_field("call", "function", r"^(__import__|(importlib\.)?import_module|pytest\.importorskip)$")
# Comments and strings are matched only so that what looks like a statement inside them is passed over.
_TOKEN = rb"""(?sx)
    \#[^\n]*
  | \"\"\" (?:\\.|.)*? (?:\"\"\"|\Z)
  | ''' (?:\\.|.)*? (?:'''|\Z)
  | " (?:\\.|[^"\n])* "?
  | ' (?:\\.|[^'\n])* '?
  | \n [ \t]* (?P<statement> (?:import|from)[ \t] (?:\\\r?\n|[\w \t.,*])+ (?:\( (?:\#[^\n]*|[\w\s,])*+ \))? )
"""


def imports(root: SgNode) -> Iterator[Import]:
    """Yield each module that is imported. The name of a relative one starts with its dots."""
    for node in root.find_all(any=[_STATEMENT, _CALL]):
        if node.kind() == "import_statement":
            yield from ((_without_alias(name), name, "import") for name in node.field_children("name"))
        elif node.kind() == "import_from_statement":
            yield from _from_import(node)
        elif arguments := parts_of(node.field("arguments")):
            yield string_value(arguments[0]), arguments[0], "import"


def _from_import(statement: SgNode) -> Iterator[Import]:
    """Yield `a.b` and `a.c` for `from a import b, c`, and `a` for `from a import *`."""
    module = text_of(statement.field("module_name"))
    members = statement.field_children("name")
    if not members:
        yield module, statement, "import"
    prefix = module if module.endswith(".") else f"{module}."
    for member in members:
        yield prefix + _without_alias(member), statement, "import"


def _without_alias(name: SgNode) -> str:
    return dotted_name(name.field("name") or name)


def import_statements(source: bytes) -> tuple[bytes, list[int]]:
    """Return only the import statements that start a line, without indentation, and the number of each of their lines."""
    statements = []
    line_numbers: list[int] = []
    source = b"\n" + source  # The search is several times faster for a line end than for `^`.
    line = 0
    counted_to = 0
    for token in re.finditer(_TOKEN, source):
        if statement := token["statement"]:
            line += source.count(b"\n", counted_to, token.start("statement"))
            counted_to = token.start("statement")
            statements.append(statement)
            line_numbers += range(line, line + statement.count(b"\n") + 1)
    return b"\n".join(statements), line_numbers
