"""The names of the dependencies in each format of manifest. The formats that take only a few lines are read here."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator

from axiom_client.nested import table_at, text_at
from axiom_daemon.checks.parser.formats import gradle, markup, python, ruby, swift
from axiom_daemon.checks.parser.formats.dependency import Dependency
from axiom_daemon.checks.parser.lines import LineFinder, LineNumbers
from axiom_daemon.checks.specs import npm_name

_Row = tuple[str, int, str | None]
"""The name, the line and the `own_folder` of a Use."""

_NPM_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_CARGO_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")
_GO_REQUIRE = re.compile(r"(?ms)^require\s*(?:\((.*?)^\)|([^\n]*))")
_LIKELY_DEPENDENCY = re.compile(r"""(?m)^[^\S\n]*["']?([@\w][\w./-]*)(?:["']?\s*[:=]\s*["{][\^~<>=*\dv ]|[<>=~]=|\[)""")
_MAX_FOLDER_CHARACTERS = 300


def dependencies(format_name: str, text: str) -> Iterator[_Row]:
    """Yield each dependency. A manifest in mid-edit may not parse; then its likely ones count."""
    try:
        found = list(_READERS[format_name](text))
    except (ValueError, SyntaxError):
        return likely_dependencies(text)
    return _with_lines(found, text)


def likely_dependencies(text: str) -> Iterator[_Row]:
    """Yield a dependency for each line that looks like one, in any format."""
    return _with_lines(map(Dependency, _LIKELY_DEPENDENCY.findall(text)), text)


def _with_lines(found: Iterable[Dependency], text: str) -> Iterator[_Row]:
    finder = LineFinder(text)
    lines = LineNumbers(text)
    seen = set()
    for name, offset, own_folder in found:
        if not name or (name, own_folder) in seen:
            continue
        seen.add((name, own_folder))
        line = finder.line_of(name) if offset is None else lines.at(offset)
        # A JSON escape can spell half of a surrogate pair, which no message could hold.
        yield name.encode(errors="replace").decode(), line, own_folder and own_folder[:_MAX_FOLDER_CHARACTERS]


def _package_json(text: str) -> Iterator[Dependency]:
    document = json.loads(text)
    for section in _NPM_SECTIONS:
        for name, version in table_at(document, section).items():
            yield _npm_dependency(name, str(version))


def _npm_dependency(name: str, version: str) -> Dependency:
    protocol, _, location = version.partition(":")
    if protocol == "npm":
        return Dependency(npm_name(version))
    if protocol == "workspace":
        return Dependency(name, own_folder="")
    if protocol in ("file", "link", "portal") and not location.endswith((".tgz", ".gz")):
        return Dependency(name, own_folder=location)
    return Dependency(name)


def _cargo(text: str) -> Iterator[Dependency]:
    document = tomllib.loads(text)
    for owner in (document, table_at(document, "workspace"), *table_at(document, "target").values()):
        for section in _CARGO_SECTIONS:
            for name, spec in table_at(owner, section).items():
                yield Dependency(text_at(spec, "package") or name, own_folder=text_at(spec, "path") or None)


def _go_mod(text: str) -> Iterator[Dependency]:
    for block, single_line in _GO_REQUIRE.findall(text):
        for line in (block or single_line).splitlines():
            words = line.partition("//")[0].split()
            if words and "// indirect" not in line:
                yield Dependency(words[0])


def _composer_json(text: str) -> Iterator[Dependency]:
    document = json.loads(text)
    for section in ("require", "require-dev"):
        # The names with no vendor are PHP itself and its extensions.
        yield from (Dependency(name) for name in table_at(document, section) if "/" in name)


_READERS: dict[str, Callable[[str], Iterator[Dependency]]] = {
    "package.json": _package_json,
    "pyproject.toml": python.pyproject,
    "Pipfile": python.pipfile,
    "setup.py": python.setup_py,
    "requirements.txt": python.requirements,
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "Gemfile": ruby.declarations,
    "pom.xml": markup.pom,
    "build.gradle": gradle.build_script,
    "libs.versions.toml": gradle.version_catalog,
    "project.csproj": markup.msbuild,
    "composer.json": _composer_json,
    "Package.swift": swift.package_swift,
    "Podfile": ruby.declarations,
    "Cartfile": swift.cartfile,
    "project.pbxproj": swift.xcode_project,
}
