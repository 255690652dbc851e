"""Scanning one checkout."""

import re
from collections import Counter
from collections.abc import Collection

from axiom_client.protocol.memories import Package, Scan
from axiom_client.text import one_line
from axiom_daemon.checks import listing
from axiom_daemon.scan import commands, conventions, libraries, packages, sources
from axiom_daemon.scan.folder import Folder, Reading
from axiom_daemon.scan.packages import FoundPackage
from axiom_daemon.secrets import without_secrets
from axiom_shims.location import Location

_MOST_FOLDERS = 15
_FILES_BY_TOOL = {
    "Docker": ("Dockerfile",),
    "Docker Compose": ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"),
    "GitLab CI": (".gitlab-ci.yml",),
}
_HEADING = re.compile(r"(?m)^#+ |^[=-]{3,}$|<h[1-6]")
_PROSE = re.compile(r"[`*_]*(?!(?:See|More|Please|For|Read|Learn|Check|Visit|Note|If)\b)[^\W\d_]")


def scan_checkout(location: Location) -> tuple[Scan, set[str]]:
    """Describe a checkout from its files. Returns the scan, without secrets, and the paths of the files read."""
    reading = Reading(location.root, listing.list_files(location))
    root = Folder(reading)
    file_counts = sources.count_by_language(reading.files)
    found = packages.find(root, file_counts)
    stack = packages.in_stack(found, file_counts)
    top_packages = packages.at_top(stack, file_counts)
    languages = _languages(file_counts, stack)
    scan = Scan(
        files=len(reading.files),
        description=one_line(_description(root, top_packages), 400),
        languages=languages,
        tools=_tools(root, stack),
        libraries=libraries.in_use(stack),
        layout=_layout(reading.files),
        commands=commands.choose(root, top_packages),
        conventions=conventions.stated(root, stack, next(iter(languages), "")),
        packages=_nested_packages(found),
        problems=reading.problems,
    )
    return without_secrets(scan), reading.paths_read


def _description(root: Folder, top_packages: list[FoundPackage]) -> str:
    """Return the primary manifest's description, or else the first paragraph of prose under the README's title."""
    if top_packages and top_packages[0].facts.description:
        return top_packages[0].facts.description
    headings = 0
    for paragraph in re.split(r"\n\s*\n", root.read_text("README.md"))[:6]:
        if _HEADING.search(paragraph):
            headings += 1
        elif headings <= 1 and _PROSE.match(paragraph.strip()) and not paragraph.startswith("```"):
            return paragraph
    return ""


def _languages(file_counts: Counter[str], stack: list[FoundPackage]) -> dict[str, str]:
    """Map the primary language, and each with a tenth of the source files, to its version. The commonest are first."""
    languages = [stack[0].language] if stack else []
    for language, count in file_counts.most_common():
        if count * 10 >= file_counts.total():
            languages.append(language)
    for package in stack:
        if not package.folder.path or not file_counts:
            languages.append(package.language)
    return {language: one_line(_version(language, stack), 40) for language in languages}


def _version(language: str, stack: list[FoundPackage]) -> str:
    """Return the version that the root's package asks for, or else the one that most others state and none contradicts."""
    written_in_it = [package for package in stack if package.language == language]
    stating = [package for package in written_in_it if package.facts.version]
    if stating and not stating[0].folder.path:
        return stating[0].facts.version
    versions = {package.facts.version for package in stating}
    is_usual = len(versions) == 1 and len(stating) * 2 >= len(written_in_it)
    return versions.pop() if is_usual else ""


def _tools(root: Folder, stack: list[FoundPackage]) -> list[str]:
    tools = [tool for package in stack for tool in package.facts.tools]
    tools += [tool for tool, names in _FILES_BY_TOOL.items() if root.has(*names)]
    if root.files_under(".github/workflows"):
        tools.append("GitHub Actions")
    return list(dict.fromkeys(tools))


def _layout(files: Collection[str]) -> dict[str, int]:
    """Count the files in each of the largest top-level folders that are not hidden."""
    file_counts = Counter(path.partition("/")[0] for path in files if "/" in path and not path.startswith("."))
    return dict(sorted(file_counts.most_common(_MOST_FOLDERS)))


def _nested_packages(found: list[FoundPackage]) -> list[Package]:
    nested = []
    for package in sorted(found, key=lambda package: package.folder.path):
        if path := package.folder.path:
            nested.append(
                Package(path, one_line(package.facts.name, 100) or path, package.language, package.facts.commands)
            )
    return nested
