"""The names of the dependencies in each format of manifest."""

import ast
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from axiom_client.nested import list_at, table_at
from axiom_daemon.checks.parser.lines import LineFinder
from axiom_daemon.checks.specs import npm_name, requirement_name

_NPM_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_CARGO_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")
_SETUP_KEYWORDS = ("install_requires", "extras_require", "tests_require")
_GO_REQUIRE = re.compile(r"(?ms)^require\s*(?:\((.*?)^\)|([^\n]*))")
_LIKELY_DEPENDENCY = re.compile(r"""(?m)^[^\S\n]*["']?([@\w][\w./-]*)(?:["']?\s*[:=]\s*["{][\^~<>=*\dv ]|[<>=~]=|\[)""")


def dependencies(file_name: str, text: str) -> Iterator[tuple[str, int]]:
    """Yield each dependency's name and line. A manifest in mid-edit may not parse; then its likely ones count."""
    read_names = _READERS.get(file_name, _requirements)
    try:
        names = list(read_names(text))
    except (ValueError, SyntaxError):
        return likely_dependencies(text)
    return _with_lines(names, text)


def likely_dependencies(text: str) -> Iterator[tuple[str, int]]:
    """Yield the name and line of each line that looks like a dependency, in any format."""
    return _with_lines(_LIKELY_DEPENDENCY.findall(text), text)


def _with_lines(names: Iterable[str], text: str) -> Iterator[tuple[str, int]]:
    finder = LineFinder(text)
    for name in dict.fromkeys(names):
        if name:
            # A JSON escape can spell half of a surrogate pair, which no message could hold.
            yield name.encode(errors="replace").decode(), finder.line_of(name)


def _requirement_names(specs: Iterable[Any]) -> Iterator[str]:
    return (requirement_name(spec) for spec in specs if isinstance(spec, str))


def _package_json(text: str) -> Iterator[str]:
    document = json.loads(text)
    for section in _NPM_SECTIONS:
        for name, version in table_at(document, section).items():
            is_alias = isinstance(version, str) and version.startswith("npm:")
            yield npm_name(version) if is_alias else name


def _pyproject(text: str) -> Iterator[str]:
    document = tomllib.loads(text)
    yield from _requirement_names(list_at(document, "project", "dependencies"))
    yield from _requirement_names(list_at(document, "tool", "uv", "dev-dependencies"))
    for groups in (
        table_at(document, "project", "optional-dependencies"),
        table_at(document, "dependency-groups"),
        table_at(document, "tool", "pdm", "dev-dependencies"),
    ):
        for group_name in groups:
            yield from _requirement_names(list_at(groups, group_name))
    for environment in table_at(document, "tool", "hatch", "envs").values():
        yield from _requirement_names(list_at(environment, "dependencies"))
    poetry = table_at(document, "tool", "poetry")
    for group in (poetry, *table_at(poetry, "group").values()):
        yield from table_at(group, "dependencies")
        yield from table_at(group, "dev-dependencies")


def _pipfile(text: str) -> Iterator[str]:
    document = tomllib.loads(text)
    yield from table_at(document, "packages")
    yield from table_at(document, "dev-packages")


def _requirements(text: str) -> Iterator[str]:
    return (requirement_name(line.rstrip("\\ ")) for line in text.splitlines())


def _setup_py(text: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.keyword) and node.arg in _SETUP_KEYWORDS:
            yield from _requirement_names(_listed_constants(node.value))


def _listed_constants(expression: ast.expr) -> Iterator[Any]:
    for node in ast.walk(expression):
        if isinstance(node, ast.List | ast.Tuple):
            yield from (item.value for item in node.elts if isinstance(item, ast.Constant))


def _cargo(text: str) -> Iterator[str]:
    document = tomllib.loads(text)
    for owner in (document, table_at(document, "workspace"), *table_at(document, "target").values()):
        for section in _CARGO_SECTIONS:
            for name, spec in table_at(owner, section).items():
                yield str(table_at(spec).get("package", name))


def _go_mod(text: str) -> Iterator[str]:
    for block, single_line in _GO_REQUIRE.findall(text):
        for line in (block or single_line).splitlines():
            words = line.partition("//")[0].split()
            if words and "// indirect" not in line:
                yield words[0]


_READERS: dict[str, Callable[[str], Iterator[str]]] = {
    "package.json": _package_json,
    "pyproject.toml": _pyproject,
    "Pipfile": _pipfile,
    "setup.py": _setup_py,
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
}
