"""The packages that Go code imports."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser.nodes import Import


def imports(root: SgNode) -> Iterator[Import]:
    """Yield the path of each imported package."""
    for spec in root.find_all(kind="import_spec"):
        if path := spec.field("path"):
            yield path.text().strip('"`'), path, "import"
