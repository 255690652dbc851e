"""The imports in a source file. Only a file with a banned name near an import goes to the parser process."""

import re
from collections.abc import Set
from typing import Any, NamedTuple

from axiom_daemon.checks import components
from axiom_daemon.checks import needles as needle_search
from axiom_daemon.checks.parser import pool
from axiom_daemon.checks.parser.pool import CpuBudget, ParseFailed
from axiom_daemon.checks.uses import Ecosystem, FoundUses, Use

# More would use up the parser's time, and is a bundle or data.
_MAX_PARSED_BYTES = 2 << 20

# These run in the daemon, so each must take linear time on any text.
_PYTHON_HINT = re.compile(rb"import(?: *\([^)]*|[^\n\\]*(?:\\\n?[^\n\\]*)*+)")
_SCRIPT_HINT = re.compile(rb"\b(?:import|require|from)\b[\s(]*(?:['\"`][^\n]*|/\*[^\n]*(?:\n\s*['\"`][^\n]*)?)")
_GO_HINT = re.compile(rb"\bimport\b\s*(?:\((?s:.*?)(?:\n\)|\Z)|[^\n]*)")
_RUST_HINT = re.compile(rb"\b(?:use|crate) [^;]*|::")
_RUBY_HINT = re.compile(rb"\b(?:require|autoload)\w*[\s(]*(?::\w+,\s*)?[^\n]*")
_LINE_HINT = re.compile(rb"\bimport\s+[^\n]*")
_JAVA_HINT = re.compile(rb"\bimport\s[^;]*")
_CSHARP_HINT = re.compile(rb"\busing\s[^;(]*")
_PHP_HINT = re.compile(rb"\b(?:use|require|include)(?:_once)?\b[^;]*|\\[\w\\]+")


class _Language(NamedTuple):
    grammar: str
    ecosystem: Ecosystem
    hint: re.Pattern[bytes]
    """Matches to the end of the name in every import, and in many places that are no import."""


_PYTHON = _Language("python", "pypi", _PYTHON_HINT)
_JAVASCRIPT = _Language("javascript", "npm", _SCRIPT_HINT)
_TYPESCRIPT = _Language("typescript", "npm", _SCRIPT_HINT)
_RUST = _Language("rust", "cargo", _RUST_HINT)
_LANGUAGES = {
    **dict.fromkeys(("py", "pyi", "pyw", "ipynb"), _PYTHON),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), _JAVASCRIPT),
    **dict.fromkeys(("ts", "mts", "cts", *components.EXTENSIONS), _TYPESCRIPT),
    "tsx": _Language("tsx", "npm", _SCRIPT_HINT),
    "go": _Language("go", "go", _GO_HINT),
    "rs": _RUST,
    **dict.fromkeys(("rb", "rake", "ru"), _Language("ruby", "gem", _RUBY_HINT)),
    "java": _Language("java", "maven", _JAVA_HINT),
    **dict.fromkeys(("kt", "kts"), _Language("kotlin", "maven", _LINE_HINT)),
    "cs": _Language("csharp", "nuget", _CSHARP_HINT),
    "php": _Language("php", "composer", _PHP_HINT),
    "swift": _Language("swift", "swift", _LINE_HINT),
}
_INTERPRETER = re.compile(rb"#![^\n]{0,200}?[/ ](python|node|bun|deno|tsx|ts-node|ruby|php)[\d.]*\s")
_EXTENSIONS_BY_INTERPRETER = {
    b"python": "py",
    b"node": "js",
    b"ruby": "rb",
    b"php": "php",
    **dict.fromkeys((b"bun", b"deno", b"tsx", b"ts-node"), "ts"),
}


def is_source(path: str) -> bool:
    """Tell whether the file is in a language whose imports are read."""
    return path.rpartition(".")[2] in _LANGUAGES


def may_be_source(path: str) -> bool:
    """Tell whether a file's imports may be read. One with no extension may be a script."""
    return is_source(path) or "." not in path.rpartition("/")[2]


def _extension_for(path: str, source: bytes) -> str:
    """Return a source file's extension, or the usual one for a script's interpreter, or nothing."""
    if is_source(path):
        return path.rpartition(".")[2]
    interpreter = _INTERPRETER.match(source)
    return _EXTENSIONS_BY_INTERPRETER[interpreter[1]] if interpreter else ""


def imports_in(path: str, source: bytes, needles: Set[bytes] | None, budget: CpuBudget) -> FoundUses:
    """Find at least those imports that hold one of the `needles`, or with None all of them, in the order of their lines."""
    extension = _extension_for(path, source)
    if not extension or needle_search.rules_out(source, needles):
        return FoundUses([])
    language = _LANGUAGES[extension]
    if extension in components.EXTENSIONS:
        source = components.without_markup(source)
    last_hint_end = _end_of_last_hint(language, source, needles)
    if not last_hint_end:
        return FoundUses([])
    try:
        return FoundUses(_parse(language, source, last_hint_end, budget))
    except ParseFailed as failure:
        return FoundUses(_surest_imports(language, source, budget), str(failure))


def _end_of_last_hint(language: _Language, source: bytes, needles: Set[bytes] | None) -> int:
    """Return the offset after the last place that could import a needle, or 0 if there is none."""
    last_end = 0
    searched_to = 0
    for hint in language.hint.finditer(source):
        # The name may come before the hint on its line, as in `from a import b`. No part is searched twice.
        line_start = source.rfind(b"\n", searched_to, hint.start()) + 1
        start = max(line_start, searched_to)
        searched_to = hint.end()
        if needles is None or needle_search.is_any_a_word_of(source[start:searched_to], needles):
            last_end = searched_to
    return last_end


def _parse(language: _Language, source: bytes, last_hint_end: int, budget: CpuBudget) -> list[Use]:
    """Parse up to the first blank line after the last hint. Raises ParseFailed."""
    end = source.find(b"\n\n", last_hint_end)
    if end < 0 or language is _RUST:  # In Rust, a later `mod` or `use` changes what an earlier path means.
        end = len(source)
    if end > _MAX_PARSED_BYTES:
        raise ParseFailed(f"it is over the parser's limit of {_MAX_PARSED_BYTES >> 20} MB")
    return _as_uses(language, pool.run("source.imports", (language.grammar, source, end), budget))


def _surest_imports(language: _Language, source: bytes, budget: CpuBudget) -> list[Use]:
    """Find what imports can be told for certain in a file that could not be parsed."""
    if language is not _PYTHON:  # Only Python's comments and strings can be told without parsing.
        return []
    try:
        return _as_uses(language, pool.run("source.python_import_statements", (source,), budget))
    except ParseFailed:
        return []


def _as_uses(language: _Language, rows: list[tuple[Any, ...]]) -> list[Use]:
    uses = [Use(language.ecosystem, name, line, how) for name, line, how in rows]
    return sorted(uses, key=lambda use: use.line)
