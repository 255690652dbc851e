"""The dependencies in Python's manifests."""

import ast
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

from axiom_client.nested import list_at, table_at
from axiom_daemon.checks.parser.formats.dependency import Dependency
from axiom_daemon.checks.specs import requirement_name

_SETUP_KEYWORDS = ("install_requires", "extras_require", "tests_require")


def _from_specs(specs: Iterable[Any]) -> Iterator[Dependency]:
    return (Dependency(requirement_name(spec)) for spec in specs if isinstance(spec, str))


def pyproject(text: str) -> Iterator[Dependency]:
    document = tomllib.loads(text)
    yield from _from_specs(list_at(document, "project", "dependencies"))
    yield from _from_specs(list_at(document, "tool", "uv", "dev-dependencies"))
    for groups in (
        table_at(document, "project", "optional-dependencies"),
        table_at(document, "dependency-groups"),
        table_at(document, "tool", "pdm", "dev-dependencies"),
    ):
        for group_name in groups:
            yield from _from_specs(list_at(groups, group_name))
    for environment in table_at(document, "tool", "hatch", "envs").values():
        yield from _from_specs(list_at(environment, "dependencies"))
    poetry = table_at(document, "tool", "poetry")
    for group in (poetry, *table_at(poetry, "group").values()):
        yield from map(Dependency, table_at(group, "dependencies"))
        yield from map(Dependency, table_at(group, "dev-dependencies"))


def pipfile(text: str) -> Iterator[Dependency]:
    document = tomllib.loads(text)
    yield from map(Dependency, table_at(document, "packages"))
    yield from map(Dependency, table_at(document, "dev-packages"))


def requirements(text: str) -> Iterator[Dependency]:
    return _from_specs(line.rstrip("\\ ") for line in text.splitlines())


def setup_py(text: str) -> Iterator[Dependency]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.keyword) and node.arg in _SETUP_KEYWORDS:
            yield from _from_specs(_listed_constants(node.value))


def _listed_constants(expression: ast.expr) -> Iterator[Any]:
    for node in ast.walk(expression):
        if isinstance(node, ast.List | ast.Tuple):
            yield from (item.value for item in node.elts if isinstance(item, ast.Constant))
