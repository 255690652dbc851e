"""The files that Ruby code requires or autoloads."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser.nodes import Import, parts_of, string_value, text_of, with_field

_CALL = with_field("call", "method", "^(require|require_relative|require_dependency|autoload)$")


def imports(root: SgNode) -> Iterator[Import]:
    """Yield each file that is named by a plain string. The name of a relative one starts with a dot."""
    for call in root.find_all(**_CALL):
        method = text_of(call.field("method"))
        arguments = parts_of(call.field("arguments"))
        is_another_method = method != "autoload" and text_of(call.field("receiver")) not in ("", "Kernel")
        if is_another_method or not arguments:  # As in `params.require("user")`.
            continue
        name = string_value(arguments[-1]).removesuffix(".rb")
        if name and method == "require_relative" and not name.startswith("."):
            name = f"./{name}"
        yield name, call, "import"
