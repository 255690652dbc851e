"""The dependencies in manifests that are Ruby code: those of Bundler, RubyGems and CocoaPods."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser import trees
from axiom_daemon.checks.parser.formats.dependency import Dependency
from axiom_daemon.checks.parser.nodes import offset_of, parts_of, string_value, text_of, with_field

_DECLARATION = with_field("call", "method", "^(gem|pod|dependency|add_(runtime_|development_)?dependency)$")


def declarations(text: str) -> Iterator[Dependency]:
    """Yield each gem or pod that is named by a plain string."""
    for call in trees.parse("ruby", text).find_all(**_DECLARATION):
        arguments = parts_of(call.field("arguments"))
        if not arguments:
            continue
        name = arguments[0].field("receiver") or arguments[0]  # As in `"rake".freeze`.
        yield Dependency(string_value(name), offset_of(name), _path_option(arguments))


def _path_option(arguments: list[SgNode]) -> str | None:
    for argument in arguments:
        if argument.kind() == "pair" and text_of(argument.field("key")).strip(":") == "path":
            return string_value(argument.field("value"))
    return None
