"""The well-known libraries that a project's packages depend on, with their versions."""

import functools
import re
from itertools import islice

from axiom_daemon.catalogue import library
from axiom_daemon.catalogue.model import REGISTRIES, built_in
from axiom_daemon.checks.uses import Use
from axiom_daemon.scan.packages import FoundPackage

_MOST_LIBRARIES = 25
_DEVELOPMENT_ROLE = re.compile(r"test|lint|formatter|type-?check|hook")
# A catalog or a parent POM gives this version, which may differ from one that another module spells out.
_MANAGED_ELSEWHERE = "?"
_COMMENT = re.compile(r"(?m)^[ \t]*(?:#|//).*|<!--(?s:.*?)(?:-->|\Z)")
_NUMBER = r"v?\d[\w.*+-]*+"
_RANGE = rf"(?P<version>[<>=~^!]*+ ?{_NUMBER}(?:(?: ?(?:,|\|\|?) ?| )[<>=~^!]*+ ?{_NUMBER})*+)"
_VALUE_OF_A_KEY = rf"""["']?\s*[:=]\s*(?:\{{[^}}\n]*?version\s*=\s*)?["']{_RANGE}["']"""
_VERSION_AFTER_NAME = {
    "npm": _VALUE_OF_A_KEY,
    "composer": _VALUE_OF_A_KEY,
    "cargo": _VALUE_OF_A_KEY,
    "pypi": rf"""(?:\[[^\]\n]{{0,200}}\])? ?(?:=\s*(?:\{{[^}}\n]*?version\s*=\s*)?["']|\(?(?=[<>=~!])){_RANGE}""",
    "go": rf" +{_RANGE}",
    "gem": rf"""["'], *["']{_RANGE}["']""",
    "maven": rf"""(?::|</artifactId>\s*<version>|["']\)? version ["'])(?P<version>{_NUMBER})["'<]""",
    "nuget": rf'"\s+Version="(?P<version>{_NUMBER})"',
}


def in_use(stack: list[FoundPackage]) -> dict[str, str]:
    """Map each library to its version, which is empty if the packages differ on it. Frameworks come first."""
    versions: dict[str, set[str]] = {}
    for package in stack:
        for framework, version in package.facts.frameworks.items():
            versions.setdefault(framework, set()).add(version)
    frameworks = set(versions)
    own_names = {package.facts.name.lower() for package in stack}
    for package in stack:
        for manifest, uses in package.facts.dependencies.items():
            text = _COMMENT.sub("", package.folder.read_text(manifest))
            for use in uses:
                name = _library_name(use)
                if not name or name in frameworks or _short_name(use).lower() in own_names:
                    continue
                if use.name.lower() not in package.facts.development_only or _is_development_tool(name):
                    versions.setdefault(name, set()).add(_declared_version(use, text))
    return {name: _agreed(found) for name, found in islice(versions.items(), _MOST_LIBRARIES)}


def _short_name(use: Use) -> str:
    """Return a package's name without its Maven group."""
    return use.name.rpartition(":")[2]


def _is_development_tool(name: str) -> bool:
    """Tell a test runner or a linter from a library that only some test or example uses."""
    return any(_DEVELOPMENT_ROLE.search(role) for role in built_in().technologies[name.lower()].roles)


def _agreed(versions: set[str]) -> str:
    stated = versions - {""}
    if len(stated) != 1 or _MANAGED_ELSEWHERE in stated:
        return ""
    return stated.pop()


def _library_name(use: Use) -> str:
    if use.ecosystem not in REGISTRIES:
        return _names_by_package().get((use.ecosystem, use.name.lower()), "")
    owner = built_in().package_owner(use.ecosystem, use.name)
    return owner[0].name if owner else ""


@functools.cache
def _names_by_package() -> dict[tuple[str, str], str]:
    """Name the listed libraries that fill a role, in the registries for which the roles list no packages."""
    names = {}
    for each in library.all_libraries():
        if each.registry in REGISTRIES:
            continue
        vendor, _, name = each.packages[0].rpartition("/")
        spellings = list(each.usual_names)
        if vendor in ("", name):  # `phpunit/phpunit` is PHPUnit, but `symfony/yaml` is not YAML.
            spellings.append(name.rpartition(":")[2])
        technologies = filter(None, (built_in().technologies.get(spelling.lower()) for spelling in spellings))
        if technology := next(technologies, None):
            names.update({(each.registry, package.lower()): technology.name for package in each.packages})
    return names


def _declared_version(use: Use, manifest_text: str) -> str:
    """Return the version or range that a manifest gives right after a dependency's name, if it gives one."""
    after_name = _VERSION_AFTER_NAME.get(use.ecosystem)
    if after_name is None:
        return ""
    name = re.escape(_short_name(use))
    found = re.search(rf"(?i)(?<![\w/@.-]){name}{after_name}", manifest_text)
    if found:
        return found["version"].lstrip("= ")[:40]
    return _MANAGED_ELSEWHERE if use.ecosystem == "maven" else ""
