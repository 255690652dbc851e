"""The names that PHP code imports or spells out in full, and the files that it includes."""

import posixpath
import re
from collections.abc import Iterator

from ast_grep_py import Rule, SgNode

from axiom_daemon.checks.parser.nodes import Import, of_kinds, parts_of

_INCLUDE = of_kinds("require_expression", "require_once_expression", "include_expression", "include_once_expression")
_FULL_NAME: Rule = {"kind": "qualified_name", "regex": r"^\\\w+\\"}
_INCLUDED_FILE = re.compile(
    r"""(?x) \w+ \s* \(? \s*
    (?: (?: __DIR__ | (?P<dirname> dirname\( \s* __(?P<start>DIR|FILE)__ \s* (?:,\s*(?P<levels>\d)\s*)? \) ) ) \s*\.\s* ['"]/
      | ['"] (?!/) )
    (?P<path> [\w./-]+ ) ['"] \s* \)?"""
)
# Comments and strings are matched only so that a `?>` inside them is passed over.
_TOKEN = re.compile(
    r"""(?sx)
    (?P<markup> \?> .*? (?:<\?php|<\?=|\Z) )
  | (?://|\#(?!\[)) (?:(?!\?>)[^\n])*+
  | /\* .*? (?:\*/|\Z)
  | <<< [ \t]* ['"]? (?P<label>\w+) .*? (?:\n[ \t]*(?P=label)\b|\Z)
  | " (?:\\.|[^"\\])*+ "?
  | ' (?:\\.|[^'\\])*+ '?
"""
)


def without_markup(text: str) -> str:
    """Blank out what lies outside PHP's tags, which the grammar would read as code, and keep the lines where they are."""
    if "<?" not in text:  # A part of a file, as an edit gives it.
        return text
    return _TOKEN.sub(_blank_markup, f"?>{text}")


def _blank_markup(token: re.Match[str]) -> str:
    if token["markup"]:
        return ";" + "\n" * token["markup"].count("\n")
    return token.group()


def imports(root: SgNode) -> Iterator[Import]:
    """Yield each name without its leading backslash, and each included file as a path that starts with a dot."""
    for node in root.find_all(any=[{"kind": "namespace_use_declaration"}, _FULL_NAME, _INCLUDE]):
        if node.kind() == "namespace_use_declaration":
            yield from _used_names(node)
        elif node.kind() != "qualified_name":
            yield _included_file(node.text()), node, "import"
        elif not node.inside(kind="namespace_use_clause"):
            yield node.text().removeprefix("\\"), node, "path"


def _used_names(declaration: SgNode) -> Iterator[Import]:
    r"""Yield `A\B` and `A\C` for `use A\B, A\C as D` and for `use A\{B, C}`."""
    prefix = ""
    clauses = parts_of(declaration)
    if len(clauses) == 2 and clauses[1].kind() == "namespace_use_group":
        prefix = f"{clauses[0].text()}\\"
        clauses = parts_of(clauses[1])
    for clause in clauses:
        if parts := parts_of(clause):
            yield (prefix + parts[0].text()).removeprefix("\\"), declaration, "import"


def _included_file(expression: str) -> str:
    """Return the path from the including file's folder, or nothing if only running the code would tell."""
    include = _INCLUDED_FILE.fullmatch(expression)
    if include is None:
        return ""
    levels_up = int(include["levels"] or 1) if include["dirname"] else 0
    if include["start"] == "FILE":
        levels_up -= 1
    path = posixpath.normpath("../" * levels_up + include["path"])
    return path if path.startswith("../") else f"./{path}"
