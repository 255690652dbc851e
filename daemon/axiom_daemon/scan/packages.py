"""Finding a checkout's packages, and choosing those that speak for the whole project."""

from collections import Counter
from typing import NamedTuple

from axiom_daemon.scan import sources
from axiom_daemon.scan.ecosystems import readers, workspaces
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.ecosystems.readers import Ecosystem
from axiom_daemon.scan.folder import Folder

_MOST_PACKAGES = 300
# With less of the source than this, an ecosystem is there for a tool, as Bundler is for fastlane.
_SMALLEST_SHARE_OF_A_STACK = 0.05
_SMALLEST_SHARE_OF_THE_WHOLE = 0.8


class FoundPackage(NamedTuple):
    folder: Folder
    ecosystem: Ecosystem
    facts: PackageFacts
    language: str
    source_files: int
    """How many files in its ecosystem's languages it holds, with those of the packages inside it."""


def find(root: Folder, file_counts: Counter[str]) -> list[FoundPackage]:
    """Read each folder that has a manifest and some code, once for each ecosystem. The shallowest come first."""
    ecosystems_by_folder = _ecosystems_by_folder(root)
    packages: list[FoundPackage] = []
    for path in sorted(ecosystems_by_folder, key=lambda path: (len(path.split("/")), path)):
        folder = root.at(path)
        counts = sources.count_by_language(folder.files_under()) if path else file_counts
        for ecosystem in readers.ECOSYSTEMS:
            if ecosystem not in ecosystems_by_folder[path]:
                continue
            if len(packages) == _MOST_PACKAGES:
                root.report(path, None, f"it is the first package beyond the limit of {_MOST_PACKAGES}")
                return _with_code(packages, file_counts)
            packages.append(_read(folder, ecosystem, counts))
    return _with_code(packages, file_counts)


def _ecosystems_by_folder(root: Folder) -> dict[str, set[Ecosystem]]:
    found: dict[str, set[Ecosystem]] = {}
    for path in root.files_under():
        if manifest := readers.manifest_at(path):
            folder, ecosystem = manifest
            if not sources.is_side_folder(folder):
                found.setdefault(folder, set()).add(ecosystem)
    return found


def _read(folder: Folder, ecosystem: Ecosystem, counts: Counter[str]) -> FoundPackage:
    facts = ecosystem.read(folder)
    source_files = sum(counts[language] for language in ecosystem.languages)
    language = max(ecosystem.languages, key=lambda language: counts[language]) if source_files else facts.language
    return FoundPackage(folder, ecosystem, facts, language, source_files)


def _with_code(packages: list[FoundPackage], file_counts: Counter[str]) -> list[FoundPackage]:
    if not file_counts:  # A project that is just begun.
        return packages
    return [package for package in packages if package.source_files]


def in_stack(packages: list[FoundPackage], file_counts: Counter[str]) -> list[FoundPackage]:
    """Return the packages whose tools and libraries are the project's, with the primary ecosystem's first."""
    applications = {package.ecosystem for package in packages if _is_main_application(package)}
    shares = {ecosystem: _share(ecosystem, file_counts) for ecosystem in readers.ECOSYSTEMS}
    if applications:  # The JavaScript is then its front end, however much or little there is of it.
        for ecosystem in applications:
            shares[ecosystem] += shares[readers.NODE] + _SMALLEST_SHARE_OF_A_STACK
        shares[readers.NODE] = max(shares[readers.NODE], _SMALLEST_SHARE_OF_A_STACK)
    chosen = []
    for package in packages:
        is_left_out = workspaces.is_left_out(package.folder, package.ecosystem.workspace_members)
        if shares[package.ecosystem] >= _SMALLEST_SHARE_OF_A_STACK and not is_left_out:
            chosen.append(package)
    return sorted(chosen, key=lambda package: -shares[package.ecosystem])


def _is_main_application(package: FoundPackage) -> bool:
    return package.facts.is_web_application and not package.folder.path


def _share(ecosystem: Ecosystem, file_counts: Counter[str]) -> float:
    if not file_counts:
        return 1
    return sum(file_counts[language] for language in ecosystem.languages) / file_counts.total()


def at_top(stack: list[FoundPackage], file_counts: Counter[str]) -> list[FoundPackage]:
    """Return the packages whose commands are the project's: those at the root, or else one with nearly all the code."""
    whole = _SMALLEST_SHARE_OF_THE_WHOLE * max(file_counts.total(), 1)
    if stack and stack[0].folder.path and stack[0].source_files >= whole:
        return stack[:1]
    by_languages: dict[tuple[str, ...], FoundPackage] = {}
    for package in stack:
        if not package.folder.path:
            # Maven and Gradle side by side are two ways to build the same code.
            by_languages.setdefault(package.ecosystem.languages, package)
    return list(by_languages.values())
