"""The namespaces and types that C# code names in `using` directives."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser.nodes import Import, dotted_name, parts_of


def imports(root: SgNode) -> Iterator[Import]:
    """Yield what each directive uses, without its alias or type arguments."""
    for directive in root.find_all(kind="using_directive"):
        if parts := parts_of(directive):
            name = dotted_name(parts[-1]).removeprefix("global::")
            yield name.partition("<")[0], directive, "import"
