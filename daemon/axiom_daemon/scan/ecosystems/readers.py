"""The ecosystems, and the manifests by which each is known."""

from collections.abc import Callable
from typing import NamedTuple

from axiom_daemon.scan.ecosystems import composer, dotnet, go, gradle, maven, node, python, ruby, rust, swift
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.ecosystems.workspaces import MemberReader
from axiom_daemon.scan.folder import Folder

_JVM_LANGUAGES = ("Java", "Kotlin", "Groovy", "Scala")


class Ecosystem(NamedTuple):
    read: Callable[[Folder], PackageFacts]
    languages: tuple[str, ...]
    manifests: tuple[str, ...]
    """File names, or extensions with their dot."""
    workspace_members: MemberReader | None = None


NODE = Ecosystem(node.read, ("TypeScript", "JavaScript"), ("package.json",), node.workspace_members)
_SWIFT = Ecosystem(swift.read, ("Swift", "Objective-C"), ("Package.swift",))
ECOSYSTEMS = (
    Ecosystem(python.read, ("Python",), python.MANIFESTS, python.workspace_members),
    Ecosystem(go.read, ("Go",), ("go.mod", "go.work")),
    Ecosystem(rust.read, ("Rust",), ("Cargo.toml",), rust.workspace_members),
    Ecosystem(ruby.read, ("Ruby",), ("Gemfile", ".gemspec")),
    Ecosystem(maven.read, _JVM_LANGUAGES, ("pom.xml",)),
    Ecosystem(gradle.read, _JVM_LANGUAGES, (*gradle.BUILD_SCRIPTS, *gradle.SETTINGS_SCRIPTS)),
    Ecosystem(dotnet.read, ("C#", "F#", "Visual Basic"), (*dotnet.SOLUTION_ENDINGS, *dotnet.PROJECT_ENDINGS)),
    Ecosystem(composer.read, ("PHP",), ("composer.json",)),
    _SWIFT,
    NODE,
)
_BY_MANIFEST = {manifest: ecosystem for ecosystem in ECOSYSTEMS for manifest in ecosystem.manifests}


def manifest_at(path: str) -> tuple[str, Ecosystem] | None:
    """Return the folder and the ecosystem of the package that a file declares, if it is a manifest."""
    folder, _, name = path.rpartition("/")
    if path.endswith(".xcodeproj/project.pbxproj"):
        return folder.rpartition("/")[0], _SWIFT
    ecosystem = _BY_MANIFEST.get(name) or _BY_MANIFEST.get(f".{name.rpartition('.')[2]}")
    return (folder, ecosystem) if ecosystem else None
