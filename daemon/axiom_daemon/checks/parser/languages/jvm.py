"""The classes and packages that Java and Kotlin code imports."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser.nodes import Import, dotted_name, parts_of


def java_imports(root: SgNode) -> Iterator[Import]:
    """Yield each imported name, without a wildcard."""
    return _imported_names(root.find_all(kind="import_declaration"))


def kotlin_imports(root: SgNode) -> Iterator[Import]:
    """Yield each imported name, without a wildcard or an alias."""
    return _imported_names(root.find_all(kind="import_header"))


def _imported_names(declarations: list[SgNode]) -> Iterator[Import]:
    for declaration in declarations:
        if parts := parts_of(declaration):
            yield dotted_name(parts[0]), parts[0], "import"
