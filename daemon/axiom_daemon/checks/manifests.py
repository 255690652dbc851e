"""The dependencies that a manifest declares. The parser process reads them."""

import re
from collections.abc import Set
from typing import Any

from axiom_daemon.checks import needles as needle_search
from axiom_daemon.checks.parser import pool
from axiom_daemon.checks.parser.pool import CpuBudget, ParseFailed
from axiom_daemon.checks.uses import Ecosystem, FoundUses, Use
from axiom_daemon.records.reading import decode

MANIFEST_OF: dict[Ecosystem, str] = {
    "npm": "package.json",
    "pypi": "pyproject.toml",
    "cargo": "Cargo.toml",
    "go": "go.mod",
    "gem": "Gemfile",
    "maven": "pom.xml",
    "nuget": "project.csproj",
    "composer": "composer.json",
    "swift": "Package.swift",
}
"""The file that an install changes. A .NET project's has a name of its own, for which this one stands."""

# By the name of each format. `parser/manifests.py` has the readers under the same names.
_ECOSYSTEMS: dict[str, Ecosystem] = {
    "package.json": "npm",
    "pyproject.toml": "pypi",
    "Pipfile": "pypi",
    "setup.py": "pypi",
    "Cargo.toml": "cargo",
    "go.mod": "go",
    "requirements.txt": "pypi",
    "Gemfile": "gem",
    "pom.xml": "maven",
    "build.gradle": "maven",
    "libs.versions.toml": "maven",
    "project.csproj": "nuget",
    "composer.json": "composer",
    "Package.swift": "swift",
    "Podfile": "swift",
    "Cartfile": "swift",
    "project.pbxproj": "swift",
}
# The other files that are in each format.
_FORMAT_BY_NAME = {
    "gems.rb": "Gemfile",
    "Directory.Packages.props": "project.csproj",
    "Directory.Build.props": "project.csproj",
    "Directory.Build.targets": "project.csproj",
    "packages.config": "project.csproj",
    "Cartfile.private": "Cartfile",
}
_FORMAT_BY_ENDING = {
    ".gemspec": "Gemfile",
    ".gradle": "build.gradle",
    ".gradle.kts": "build.gradle",
    ".versions.toml": "libs.versions.toml",
    ".csproj": "project.csproj",
    ".fsproj": "project.csproj",
    ".vbproj": "project.csproj",
    ".podspec": "Podfile",
}
_REQUIREMENTS_NAME = re.compile(r"[\w.-]+\.(?:txt|in)")


def is_manifest(path: str) -> bool:
    """Tell whether the file declares dependencies, as `go.mod`, `dev-requirements.in` and `requirements/a.txt` do."""
    return bool(_format_of(path))


def _format_of(path: str) -> str:
    """Return the name of the file's format, or nothing if the file is no manifest."""
    folder, _, name = path.rpartition("/")
    if name in _ECOSYSTEMS:
        return name
    if name in _FORMAT_BY_NAME:
        return _FORMAT_BY_NAME[name]
    for ending, format_name in _FORMAT_BY_ENDING.items():
        if name.endswith(ending) and name != ending:
            return format_name
    is_about_requirements = "requirements" in name or folder.rpartition("/")[2] == "requirements"
    if is_about_requirements and _REQUIREMENTS_NAME.fullmatch(name):
        return "requirements.txt"
    return ""


def dependencies_in(path: str, text: str) -> list[Use]:
    """List the packages that a manifest depends on. If it does not parse, each line that looks like one counts."""
    return [use for use in _read(path, text, CpuBudget()).uses if not use.is_own]


def dependencies_to_check(path: str, content: bytes, needles: Set[bytes] | None, budget: CpuBudget) -> FoundUses:
    """Find at least those dependencies that hold one of the `needles`, or with None all, the project's own included."""
    has_escapes = rb"\u" in content  # In JSON and TOML, they can spell any name.
    if not has_escapes and needle_search.rules_out(content, needles):
        return FoundUses([])
    return _read(path, decode(content), budget)


def _read(path: str, text: str, budget: CpuBudget) -> FoundUses:
    format_name = _format_of(path) or "requirements.txt"
    ecosystem = _ECOSYSTEMS[format_name]
    try:
        return FoundUses(_as_uses(ecosystem, pool.run("manifests.dependencies", (format_name, text), budget)))
    except ParseFailed as failure:
        return FoundUses(_likely_dependencies(ecosystem, text, budget), str(failure))


def _likely_dependencies(ecosystem: Ecosystem, text: str, budget: CpuBudget) -> list[Use]:
    try:
        return _as_uses(ecosystem, pool.run("manifests.likely_dependencies", (text,), budget))
    except ParseFailed:
        return []


def _as_uses(ecosystem: Ecosystem, rows: list[tuple[Any, ...]]) -> list[Use]:
    return [Use(ecosystem, name, line, "manifest", own_folder) for name, line, own_folder in rows]
