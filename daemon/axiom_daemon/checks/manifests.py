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
}
"""The file that an install changes."""

_ECOSYSTEMS: dict[str, Ecosystem] = {
    "package.json": "npm",
    "pyproject.toml": "pypi",
    "Pipfile": "pypi",
    "setup.py": "pypi",
    "Cargo.toml": "cargo",
    "go.mod": "go",
}
_REQUIREMENTS_NAME = re.compile(r"[\w.-]+\.(?:txt|in)")


def is_manifest(path: str) -> bool:
    """Tell whether the file declares dependencies, as `go.mod`, `dev-requirements.in` and `requirements/a.txt` do."""
    folder, _, name = path.rpartition("/")
    if name in _ECOSYSTEMS:
        return True
    is_about_requirements = "requirements" in name or folder.rpartition("/")[2] == "requirements"
    return is_about_requirements and _REQUIREMENTS_NAME.fullmatch(name) is not None


def dependencies_in(path: str, text: str) -> list[Use]:
    """List a manifest's dependencies. If it does not parse, each line that looks like a dependency counts."""
    return _read(path, text, CpuBudget()).uses


def dependencies_to_check(path: str, content: bytes, needles: Set[bytes], budget: CpuBudget) -> FoundUses:
    """Find at least those dependencies that hold one of the `needles`."""
    has_escapes = rb"\u" in content  # In JSON and TOML, they can spell any name.
    if len(needles) < needle_search.FEW and not has_escapes and not needle_search.is_any_in(content, needles):
        return FoundUses([])
    return _read(path, decode(content), budget)


def _read(path: str, text: str, budget: CpuBudget) -> FoundUses:
    name = path.rpartition("/")[2]
    ecosystem = _ECOSYSTEMS.get(name, "pypi")
    try:
        return FoundUses(_as_uses(ecosystem, pool.run("manifests.dependencies", (name, text), budget)))
    except ParseFailed as failure:
        return FoundUses(_likely_dependencies(ecosystem, text, budget), str(failure))


def _likely_dependencies(ecosystem: Ecosystem, text: str, budget: CpuBudget) -> list[Use]:
    try:
        return _as_uses(ecosystem, pool.run("manifests.likely_dependencies", (text,), budget))
    except ParseFailed:
        return []


def _as_uses(ecosystem: Ecosystem, rows: list[tuple[Any, ...]]) -> list[Use]:
    return [Use(ecosystem, name, line, "manifest") for name, line in rows]
