"""The modules that Swift code imports."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser.nodes import Import, dotted_name, parts_of


def imports(root: SgNode) -> Iterator[Import]:
    """Yield each imported module, or member of one."""
    for declaration in root.find_all(kind="import_declaration"):
        for part in parts_of(declaration):
            if part.kind() == "identifier":
                yield dotted_name(part), part, "import"
