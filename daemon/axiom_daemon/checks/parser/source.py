"""The imports in source code. A syntax tree tells them from comments and strings."""

from collections.abc import Callable, Iterator

from ast_grep_py import SgNode

from axiom_daemon.checks.parser import trees
from axiom_daemon.checks.parser.languages import csharp, go, javascript, jvm, php, python, ruby, rust, swift
from axiom_daemon.checks.parser.lines import LineNumbers
from axiom_daemon.checks.parser.nodes import Import, offset_of

_READERS: dict[str, Callable[[SgNode], Iterator[Import]]] = {
    "python": python.imports,
    "javascript": javascript.imports,
    "typescript": javascript.imports,
    "tsx": javascript.imports,
    "go": go.imports,
    "rust": rust.imports,
    "ruby": ruby.imports,
    "java": jvm.java_imports,
    "kotlin": jvm.kotlin_imports,
    "csharp": csharp.imports,
    "php": php.imports,
    "swift": swift.imports,
}


def imports(grammar: str, source: bytes, end: int) -> Iterator[tuple[str, int, str]]:
    """Yield each import's name, line and `how`. Those after the offset `end` may be left out, since parsing is slow."""
    read_imports = _READERS[grammar]  # Before parsing, since ast-grep panics on a grammar that it lacks.
    code = _code_in(grammar, source[:end])
    root = trees.parse(grammar, code)
    if source[end:].strip() and root.find(kind="ERROR"):  # The cut fell inside a block or a string.
        code = _code_in(grammar, source)
        root = trees.parse(grammar, code)
    lines = LineNumbers(code)
    for name, node, how in read_imports(root):
        if name:
            yield name, lines.at(offset_of(node)), how


def _code_in(grammar: str, source: bytes) -> str:
    text = source.decode("utf-8-sig", errors="replace")
    return php.without_markup(text) if grammar == "php" else text


def python_import_statements(source: bytes) -> Iterator[tuple[str, int, str]]:
    """Yield the imports of the statements that start a line, for a Python file that cannot be parsed whole."""
    statements, line_numbers = python.import_statements(source)
    for name, line, how in imports("python", statements, len(statements)):
        yield name, line_numbers[line - 1], how
