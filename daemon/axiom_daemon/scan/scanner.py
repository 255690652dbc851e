"""Scanning a checkout, and knowing when to do it again."""

import re
from collections import Counter
from collections.abc import Iterator

from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.memories import Package, Scan
from axiom_client.text import one_line
from axiom_daemon.catalogue.model import built_in
from axiom_daemon.checks import manifests, tree
from axiom_daemon.records.reading import stamp_of
from axiom_daemon.scan.ecosystems import READERS, Facts
from axiom_daemon.scan.folder import Folder
from axiom_daemon.secrets import without_secrets
from axiom_shims.location import Location

_MOST_PACKAGES = 300
_MOST_FOLDERS = 15
_MOST_LIBRARIES = 25
_VERSION_AFTER_NAME = r"""(?:\[[^\]\n]*\])?["']?\s*[:=]?\s*(?:\{[^}\n]*?version\s*=\s*)?["']?([<>=~^v!]*\s?\d[\w.]*)"""
_SAMPLES = re.compile(r"(?:^|/)(?:tests?|__tests__|testdata|fixtures?|examples?|samples?|templates?|docs?|\.\w+)/")
_LANGUAGES = {
    extension: language
    for language, extensions in {
        "Python": "py",
        "TypeScript": "ts tsx mts",
        "JavaScript": "js jsx mjs cjs",
        "Go": "go",
        "Rust": "rs",
        "Java": "java",
        "Kotlin": "kt",
        "Swift": "swift",
        "C": "c",
        "C++": "cc cpp",
        "C#": "cs",
        "Ruby": "rb",
        "PHP": "php",
        "Dart": "dart",
        "Elixir": "ex",
        "Terraform": "tf",
    }.items()
    for extension in extensions.split()
}
_TOOL_FILES = {
    "Docker": ("Dockerfile",),
    "Docker Compose": ("compose.yaml", "compose.yml", "docker-compose.yml"),
    "GitLab CI": (".gitlab-ci.yml",),
}


class Scans:
    """Each checkout's last scan, which holds until a file that it read, or the set of files, may have changed."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[list[str], object, Scan]] = {}

    def last(self, root: str) -> Scan | None:
        return self._kept[root][2] if root in self._kept else None

    def of(self, location: Location, *, afresh: bool = False) -> Scan:
        kept = self._kept.get(location.root)
        if afresh or kept is None or kept[1] != _stamps(location, kept[0]):
            read: set[str] = set()
            found = _scan(location, read)
            watched = sorted(read | {"", *found.layout})
            kept = self._kept[location.root] = watched, _stamps(location, watched), found
        return kept[2]


def _stamps(location: Location, names: list[str]) -> object:
    return [stamp_of(f"{location.git_dir}/logs/HEAD"), *(stamp_of(f"{location.root}/{name}") for name in names)]


def _scan(location: Location, read: set[str]) -> Scan:
    files = tree.files_of(location)
    problems: list[Problem] = []
    top = Folder(location.root, "", set(files), problems, read)
    found = {
        (folder, READERS[name]): None
        for folder, _, name in (p.rpartition("/") for p in files)
        if name in READERS and not _SAMPLES.search(f"{folder}/")
    }
    packages = [
        (path, reader(top.at(path)))
        for path, reader in sorted(found, key=lambda each: (each[0].count("/"), each[0]))[:_MOST_PACKAGES]
    ]
    counts = Counter(filter(None, (_LANGUAGES.get(path.rpartition(".")[2]) for path in files)))
    versions = {facts.language: facts.version for _, facts in reversed(packages) if facts.version}
    declared = {facts.language for _, facts in packages}
    languages = [name for name, count in counts.most_common() if name in declared or count * 10 >= counts.total()]
    tools = [tool for _, facts in packages for tool in facts.tools] + [
        name for name, each in _TOOL_FILES.items() if top.has(*each)
    ]
    folders = Counter(path.partition("/")[0] for path in files if "/" in path and path[0] != ".")
    scan = Scan(
        files=len(files),
        description=one_line(
            next((facts.description for path, facts in packages if not path and facts.description), "")
            or _from_readme(top),
            400,
        ),
        languages={
            name: one_line(versions.get(name, ""), 40) for name in (*languages, *sorted(declared - set(languages)))
        },
        tools=list(
            dict.fromkeys(tools + ["GitHub Actions"] * any(path.startswith(".github/workflows/") for path in files))
        ),
        libraries=dict(list(dict(_libraries(top, [path for path, _ in packages])).items())[:_MOST_LIBRARIES]),
        layout=dict(sorted(folders.most_common(_MOST_FOLDERS))),
        commands=_commands(top, [facts for path, facts in packages if not path]),
        conventions=list(
            dict.fromkeys(
                [*_general_conventions(top), *(one_line(e, 200) for _, facts in packages for e in facts.conventions)]
            )
        ),
        packages=[
            Package(path, one_line(facts.name, 100) or path, facts.language, facts.commands)
            for path, facts in sorted(packages, key=lambda e: e[0])
            if path
        ],
        problems=problems,
    )
    return without_secrets(scan)


def _from_readme(top: Folder) -> str:
    paragraphs = re.split(r"\n\s*\n", top.text("README.md"))
    return next(
        (each for each in paragraphs[:6] if each.strip()[:1].isalpha() and not re.search(r"\n[=-]{3}", each)), ""
    )


def _libraries(top: Folder, paths: list[str]) -> Iterator[tuple[str, str]]:
    """The dependencies that fill a role in the catalogue, with their versions as declared."""
    seen = set()
    for folder, name in ((top.at(path), name) for path in dict.fromkeys(paths) for name in READERS):
        text = folder.text(name) if manifests.is_manifest(name) else ""
        for use in manifests.dependencies_in(name, text) if text else ():
            if (owner := built_in().package_owner(use.ecosystem, use.name)) and owner[0].name not in seen:
                seen.add(owner[0].name)
                version = re.search(rf"(?<![\w/-]){re.escape(use.name)}{_VERSION_AFTER_NAME}", text)
                yield owner[0].name, version[1].lstrip("= ") if version else ""


def _commands(top: Folder, at_the_top: list[Facts]) -> dict[str, str]:
    """A task runner's own targets come first, since they are what the project's people type."""
    by_purpose: dict[str, list[str]] = {}
    for purpose, command in (item for facts in at_the_top for item in facts.commands.items()):
        by_purpose.setdefault(purpose, []).append(command)
    for runner, file in (("just", "justfile"), ("just", "Justfile"), ("make", "Makefile")):
        for target in re.findall(r"(?m)^(build|test|lint|format|fmt|typecheck|run)\b[^:=\n-]*:(?!=)", top.text(file)):
            by_purpose["format" if target == "fmt" else target] = [f"{runner} {target}"]
    return {purpose: " && ".join(commands) for purpose, commands in by_purpose.items()}


def _general_conventions(top: Folder) -> Iterator[str]:
    everywhere = re.search(r"(?ms)^\[\*\]\s*$(.*?)(?=^\[|\Z)", top.text(".editorconfig"))
    settings = dict(re.findall(r"(?m)^\s*(\w+)\s*=\s*(\w+)", everywhere[1].lower())) if everywhere else {}
    if style := settings.get("indent_style"):
        yield "Indent with tabs." if style == "tab" else f"Indent with {settings.get('indent_size', 'some')} spaces."
    if top.has(".pre-commit-config.yaml"):
        yield "pre-commit runs checks on each commit."
    if top.has("commitlint.config.js", "commitlint.config.mjs", ".commitlintrc", ".commitlintrc.json"):
        yield "commitlint checks commit messages."
