"""The modules that JavaScript and TypeScript import, export from or require."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser.nodes import Import, of_kinds, parts_of, string_value, with_field

_STATEMENT = of_kinds("import_statement", "export_statement")
_CALL = with_field("call_expression", "function", r"^(import|require|module\.require)$")


def imports(root: SgNode) -> Iterator[Import]:
    """Yield each module that is named by a plain string."""
    for node in root.find_all(any=[_STATEMENT, _CALL]):
        if specifier := _specifier(node):
            yield string_value(specifier), specifier, "import"


def _specifier(node: SgNode) -> SgNode | None:
    if node.kind() == "call_expression":
        arguments = parts_of(node.field("arguments"))
        return arguments[0] if arguments else None
    for part in parts_of(node):
        if part.kind() == "import_require_clause":  # As in `import a = require("a")`.
            return part.field("source")
    return node.field("source")
