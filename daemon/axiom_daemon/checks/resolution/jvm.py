"""Where a Java or Kotlin import leads among a build's source roots, and where a Gradle project path does."""

import re
from itertools import takewhile

from axiom_daemon.checks import package_names
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout
from axiom_daemon.checks.resolution.target import ANY_FILE, Target, existing_or_all
from axiom_daemon.checks.uses import Use

_EXTENSIONS = (".java", ".kt")
_SOURCE_ROOT = re.compile(r"(?:.*/)?src/(?:[^/]+/(?:java|kotlin)/)?")
_SOURCE_SET = re.compile(r"(?P<module>(?:.*/)?)src/[^/]+/(?:java|kotlin)/")
_PLATFORM = ("java.", "javax.", "jakarta.", "kotlin.", "kotlinx.", "android.", "androidx.")


def resolve(use: Use, importer: str, lookup: FileLookup) -> Target:
    """Find where a use leads."""
    if use.is_declaration:
        return _resolve_project(lookup, use.name, importer) if use.is_own else Target()
    if use.name.startswith(_PLATFORM):
        return Target()
    source_set = _SOURCE_SET.match(importer)
    return _resolve_import(lookup, use.name, source_set.group() if source_set else "")


@layout.cached
def _resolve_import(lookup: FileLookup, name: str, own_root: str) -> Target:
    parts = name.split(".")
    package = list(takewhile(lambda part: not part[:1].isupper(), parts))
    class_name = parts[len(package)] if len(package) < len(parts) else ANY_FILE
    files = ["/".join([*package, class_name]) + extension for extension in _EXTENSIONS]
    roots = _closest_roots(lookup, ".".join(package))
    if not roots:
        return Target(paths_from_root=files, source_root=_SOURCE_ROOT)
    paths = [root + file for root in roots for file in files]
    if own_root in roots and not any(lookup.exists(path) for path in paths):
        # Of the modules that share a package, nothing shows that another than the importer's is meant.
        paths = [own_root + file for file in files]
    paths = existing_or_all(paths, lookup)
    return Target(paths, _project_paths(lookup, paths, own_root))


@layout.cached
def _closest_roots(lookup: FileLookup, package: str) -> list[str]:
    """List the source roots that have the most of a package's folders, which must be enough to tell whose it is."""
    owner = package_names.jvm_owner(package)
    for prefix in reversed(package_names.prefixes(package, ".")):
        if len(prefix) < len(owner) or not prefix:
            break
        if roots := _roots_with(lookup, prefix):
            return roots
    return []


@layout.cached
def _roots_with(lookup: FileLookup, package: str) -> list[str]:
    """List the source roots that have a package. Those of tests count only if no other has it."""
    roots = [root for root in _source_roots(lookup) if lookup.exists(root + package.replace(".", "/"))]
    return [root for root in roots if "test" not in root.rpartition("src/")[2].lower()] or roots


@layout.cached
def _source_roots(lookup: FileLookup) -> list[str]:
    roots = []
    for module in layout.folders_with(lookup, "src"):
        source_sets = [f"{module}src/{name}/" for name in lookup.names_in(f"{module}src/")]
        candidates = [source_set + language for source_set in source_sets for language in ("java", "kotlin")]
        roots += [f"{root}/" for root in candidates if lookup.exists(root)] or [f"{module}src/"]
    return roots


def _build_folder(lookup: FileLookup, path: str) -> str:
    settings = layout.nearest(lookup, layout.folder_of(path), "settings.gradle.kts", "settings.gradle")
    return layout.folder_of(settings or "")


def _project_paths(lookup: FileLookup, paths: list[str], own_root: str) -> list[str]:
    """List the Gradle path, such as `:core:data`, of the module that has the files, if that is one other module."""
    modules = {source_set["module"] for source_set in map(_SOURCE_SET.match, paths) if source_set}
    if len(modules) != 1:
        return []
    (module,) = modules
    if own_root.startswith(f"{module}src/"):
        return []
    inner_path = module.removeprefix(_build_folder(lookup, module))
    return [":" + inner_path.rstrip("/").replace("/", ":")]


def _resolve_project(lookup: FileLookup, name: str, manifest: str) -> Target:
    """Find the folder of a Gradle project by its path, or of a Maven module by its artifact."""
    if not name.startswith(":"):
        modules = [folder for folder in layout.folders_with(lookup, "pom.xml") if layout.name_of(folder) == name]
        return Target([f"{folder}pom.xml" for folder in modules])
    folder = _build_folder(lookup, manifest)
    for part in name[1:].split(":"):
        # An accessor such as `projects.forYou` does not show how the folder is spelt.
        on_disk = [held for held in lookup.names_in(folder) if _letters_of(held) == _letters_of(part)]
        folder += f"{on_disk[0] if on_disk and part not in on_disk else part}/"
    return Target(existing_or_all([f"{folder}build.gradle.kts", f"{folder}build.gradle"], lookup))


def _letters_of(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")
