"""Matching the name in a use against a module's name, in which `*` stands for any characters."""

import fnmatch
import functools
import re

from axiom_daemon.checks import package_names
from axiom_daemon.checks.uses import SEPARATORS, Ecosystem, Use, short_go_names

_ALL_MEMBERS = re.compile(r"(?:\.|::?|\\)\*{1,2}$")
_SCOPE_OR_HOST = re.compile(r"@|[\w-]+\.[\w.-]+/")


def fits(use: Use, pattern: str) -> bool:
    """Say whether the use names what fits the pattern, or something in that."""
    regex = _compile(use.ecosystem, pattern)
    if regex is None:
        return False
    names = [use.plain_name]
    if "*" in pattern and not use.is_own:
        names += _other_names(use)
    if use.ecosystem == "maven":
        return any(regex.match(_fold("maven", name) + end) for name in names for end in ".:")
    return any(regex.match(_fold(use.ecosystem, name + SEPARATORS[use.ecosystem])) for name in names)


@functools.lru_cache(maxsize=1024)
def _compile(ecosystem: Ecosystem, pattern: str) -> re.Pattern[str] | None:
    """Return a regex for a folded name with a separator after it, or None if the pattern is only a glob of files."""
    if _is_only_for_files(pattern):
        return None
    module = _ALL_MEMBERS.sub("", pattern).removeprefix("\\")  # `a.*` covers `a` itself, as in `import a.*`.
    literal = _fold(ecosystem, module).replace("[", "[[]").replace("?", "[?]")
    separator = "[.:]" if ecosystem == "maven" else _fold(ecosystem, SEPARATORS[ecosystem])
    return re.compile(fnmatch.translate(f"{literal}{separator}*"))  # Its regexes do not backtrack over wildcards.


def _is_only_for_files(pattern: str) -> bool:
    """Say whether a pattern is like `**/db/**` or `net/**`, which as names would reach into other people's packages."""
    if "/" not in pattern or _SCOPE_OR_HOST.match(pattern):
        return False
    return pattern.startswith("*") or "**" in pattern


def _fold(ecosystem: Ecosystem, name: str) -> str:
    """Return the form that all the spellings of a name share."""
    name = name.lower()
    if ecosystem in ("npm", "go"):
        return name
    if ecosystem == "maven":  # Gradle's `projects.forYou` may be `:for-you` or `:for_you`.
        return name.replace("-", "").replace("_", "")
    return name.replace("_", "-").replace("\\", "/")


def _other_names(use: Use) -> list[str]:
    """List the other names by which a pattern for several packages may mean this one."""
    if use.ecosystem == "go":
        return [use.name, *(name.removeprefix("*") for name in short_go_names(use.plain_name))]
    if use.ecosystem == "maven":
        coordinates = use.name if use.is_declaration else package_names.jvm_artifact(use.name)
        names = [coordinates, coordinates.partition(":")[2], package_names.jvm_package(coordinates)]
        return [name for name in names if name]
    if use.ecosystem == "swift" and use.is_declaration:
        return package_names.swift_names(use.name, is_declaration=True)
    return []
