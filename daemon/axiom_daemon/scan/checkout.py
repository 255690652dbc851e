"""Scanning one checkout."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from axiom_client.protocol.memories import Package, Scan
from axiom_client.text import one_line
from axiom_daemon.catalogue.model import built_in
from axiom_daemon.checks import listing, manifests
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.ecosystems.readers import READER_BY_MANIFEST, Reader
from axiom_daemon.scan.folder import Folder
from axiom_daemon.secrets import without_secrets
from axiom_shims.location import Location

_MOST_PACKAGES = 300
_MOST_FOLDERS = 15
_MOST_LIBRARIES = 25
_VERSION_AFTER_NAME = r"""(?:\[[^\]\n]*\])?["']?\s*[:=]?\s*(?:\{[^}\n]*?version\s*=\s*)?["']?([<>=~^v!]*\s?\d[\w.]*)"""
_SAMPLE_FOLDER = re.compile(
    r"(?:^|/)(?:tests?|__tests__|testdata|fixtures?|examples?|samples?|templates?|docs?|\.\w+)/"
)
_TASK_TARGET = re.compile(r"(?m)^(build|test|lint|format|fmt|typecheck|run)\b[^:=\n-]*:(?!=)")
_TASK_RUNNER_BY_FILE = {"justfile": "just", "Justfile": "just", "Makefile": "make"}
_LANGUAGE_BY_EXTENSION = {
    "py": "Python",
    "ts": "TypeScript",
    "tsx": "TypeScript",
    "mts": "TypeScript",
    "js": "JavaScript",
    "jsx": "JavaScript",
    "mjs": "JavaScript",
    "cjs": "JavaScript",
    "go": "Go",
    "rs": "Rust",
    "java": "Java",
    "kt": "Kotlin",
    "swift": "Swift",
    "c": "C",
    "cc": "C++",
    "cpp": "C++",
    "cs": "C#",
    "rb": "Ruby",
    "php": "PHP",
    "dart": "Dart",
    "ex": "Elixir",
    "tf": "Terraform",
}
_FILES_BY_TOOL = {
    "Docker": ("Dockerfile",),
    "Docker Compose": ("compose.yaml", "compose.yml", "docker-compose.yml"),
    "GitLab CI": (".gitlab-ci.yml",),
}


class _FoundPackage(NamedTuple):
    path: str
    """Its folder, which is "" at the checkout's root."""
    facts: PackageFacts


def scan_checkout(location: Location) -> tuple[Scan, set[str]]:
    """Describe a checkout from its files. Returns the scan, without secrets, and the paths of the files read."""
    files = listing.list_files(location)
    root = Folder(location.root, set(files))
    packages = _find_packages(root, files)
    root_packages = [package.facts for package in packages if not package.path]
    scan = Scan(
        files=len(files),
        description=one_line(_description(root, root_packages), 400),
        languages=_languages(files, packages),
        tools=_tools(root, packages),
        libraries=_libraries(root, packages),
        layout=_layout(files),
        commands=_commands(root, root_packages),
        conventions=_conventions(root, packages),
        packages=_nested_packages(packages),
        problems=root.problems,
    )
    return without_secrets(scan), root.paths_read


def _find_packages(root: Folder, files: Collection[str]) -> list[_FoundPackage]:
    """Read each folder that has a manifest, once for each ecosystem. The shallowest come first."""
    readers_by_folder: dict[str, list[Reader]] = {}
    for path in files:
        folder, _, name = path.rpartition("/")
        reader = READER_BY_MANIFEST.get(name)
        if reader is None or _SAMPLE_FOLDER.search(f"{folder}/"):
            continue
        readers = readers_by_folder.setdefault(folder, [])
        if reader not in readers:
            readers.append(reader)
    packages: list[_FoundPackage] = []
    for folder in sorted(readers_by_folder, key=lambda folder: (folder.count("/"), folder)):
        for reader in readers_by_folder[folder]:
            if len(packages) == _MOST_PACKAGES:
                root.report(folder, None, f"it is the first package beyond the limit of {_MOST_PACKAGES}")
                return packages
            packages.append(_FoundPackage(folder, reader(root.at(folder))))
    return packages


def _description(root: Folder, root_packages: list[PackageFacts]) -> str:
    """Return a manifest's description, or else the README's first paragraph of prose."""
    for facts in root_packages:
        if facts.description:
            return facts.description
    paragraphs = re.split(r"\n\s*\n", root.read_text("README.md"))
    for paragraph in paragraphs[:6]:
        starts_with_letter = paragraph.strip()[:1].isalpha()
        is_underlined_heading = re.search(r"\n[=-]{3}", paragraph)
        if starts_with_letter and not is_underlined_heading:
            return paragraph
    return ""


def _languages(files: Collection[str], packages: list[_FoundPackage]) -> dict[str, str]:
    """Map each language that has a package, or a tenth of the source files, to its version. The commonest is first."""
    file_counts: Counter[str] = Counter()
    for path in files:
        if language := _LANGUAGE_BY_EXTENSION.get(path.rpartition(".")[2]):
            file_counts[language] += 1
    declared = {package.facts.language for package in packages}
    languages = []
    for language, count in file_counts.most_common():
        if language in declared or count * 10 >= file_counts.total():
            languages.append(language)
    languages += sorted(declared - set(languages))
    versions: dict[str, str] = {}
    for package in packages:
        if package.facts.version:
            versions.setdefault(package.facts.language, package.facts.version)
    return {language: one_line(versions.get(language, ""), 40) for language in languages}


def _tools(root: Folder, packages: list[_FoundPackage]) -> list[str]:
    tools = [tool for package in packages for tool in package.facts.tools]
    tools += [tool for tool, names in _FILES_BY_TOOL.items() if root.has(*names)]
    if any(path.startswith(".github/workflows/") for path in root.checkout_files):
        tools.append("GitHub Actions")
    return list(dict.fromkeys(tools))


def _libraries(root: Folder, packages: list[_FoundPackage]) -> dict[str, str]:
    """Map the dependencies that fill a role in the catalogue to their versions, as first declared."""
    versions: dict[str, str] = {}
    for path in dict.fromkeys(package.path for package in packages):
        for manifest_name in READER_BY_MANIFEST:
            _add_libraries(versions, root.at(path), manifest_name)
    return dict(islice(versions.items(), _MOST_LIBRARIES))


def _add_libraries(versions: dict[str, str], folder: Folder, manifest_name: str) -> None:
    if not manifests.is_manifest(manifest_name):
        return
    text = folder.read_text(manifest_name)
    if not text:
        return
    for dependency in manifests.dependencies_in(manifest_name, text):
        owner = built_in().package_owner(dependency.ecosystem, dependency.name)
        if not owner:
            continue
        library = owner[0].name
        if library not in versions:
            versions[library] = _declared_version(dependency.name, text)


def _declared_version(dependency_name: str, manifest_text: str) -> str:
    version = re.search(rf"(?<![\w/-]){re.escape(dependency_name)}{_VERSION_AFTER_NAME}", manifest_text)
    return version[1].lstrip("= ") if version else ""


def _layout(files: Collection[str]) -> dict[str, int]:
    """Count the files in each of the largest top-level folders that are not hidden."""
    file_counts = Counter(path.partition("/")[0] for path in files if "/" in path and not path.startswith("."))
    return dict(sorted(file_counts.most_common(_MOST_FOLDERS)))


def _commands(root: Folder, root_packages: list[PackageFacts]) -> dict[str, str]:
    """Choose a command for each purpose. A task runner's target wins, since that is what the project's people type."""
    commands_by_purpose: dict[str, list[str]] = {}
    for facts in root_packages:
        for purpose, command in facts.commands.items():
            commands_by_purpose.setdefault(purpose, []).append(command)
    for file_name, runner in _TASK_RUNNER_BY_FILE.items():
        for target in _TASK_TARGET.findall(root.read_text(file_name)):
            purpose = "format" if target == "fmt" else target
            commands_by_purpose[purpose] = [f"{runner} {target}"]
    return {purpose: " && ".join(commands) for purpose, commands in commands_by_purpose.items()}


def _conventions(root: Folder, packages: list[_FoundPackage]) -> list[str]:
    conventions = []
    if indentation := _indentation(root.read_text(".editorconfig")):
        conventions.append(indentation)
    if root.has(".pre-commit-config.yaml"):
        conventions.append("pre-commit runs checks on each commit.")
    if root.has("commitlint.config.js", "commitlint.config.mjs", ".commitlintrc", ".commitlintrc.json"):
        conventions.append("commitlint checks commit messages.")
    for package in packages:
        conventions += [one_line(convention, 200) for convention in package.facts.conventions]
    return list(dict.fromkeys(conventions))


def _indentation(editorconfig: str) -> str | None:
    section_for_all_files = re.search(r"(?ms)^\[\*\]\s*$(.*?)(?=^\[|\Z)", editorconfig)
    if not section_for_all_files:
        return None
    settings = dict(re.findall(r"(?m)^\s*(\w+)\s*=\s*(\w+)", section_for_all_files[1].lower()))
    if "indent_style" not in settings:
        return None
    if settings["indent_style"] == "tab":
        return "Indent with tabs."
    return f"Indent with {settings.get('indent_size', 'some')} spaces."


def _nested_packages(packages: list[_FoundPackage]) -> list[Package]:
    nested = []
    for path, facts in sorted(packages, key=lambda package: package.path):
        if path:
            nested.append(Package(path, one_line(facts.name, 100) or path, facts.language, facts.commands))
    return nested
