"""Where a C# namespace leads: into the folder of the project that it starts with."""

import re

from axiom_daemon.checks import package_names
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout
from axiom_daemon.checks.resolution.target import ANY_FILE, Target
from axiom_daemon.checks.uses import Use

_PROJECT_FILES = (".csproj", ".fsproj", ".vbproj")
_ROOT_NAMESPACE = re.compile(r"<RootNamespace>([\w.]+)<")
_SOURCE_ROOT = re.compile(r"|(?:.*/)?src/")


def resolve(use: Use, importer: str, lookup: FileLookup) -> Target:
    """Find where a use leads."""
    if use.is_declaration:
        return Target(layout.referenced_files(importer, use.own_folder, f"{use.name}.csproj"))
    return _resolve_namespace(lookup, use.name)


@layout.cached
def _resolve_namespace(lookup: FileLookup, name: str) -> Target:
    projects = _projects(lookup)
    prefixes = package_names.prefixes(name, ".")
    for prefix in reversed(prefixes):
        if prefix in projects:
            return Target(_files_of(projects[prefix], name.removeprefix(prefix)))
    # A folder such as `src/Polly/` may hold code that uses the package, so only a name with a dot stands for a project.
    guesses = [file for prefix in prefixes[1:] for file in _files_of(f"{prefix}/", name.removeprefix(prefix))]
    return Target(paths_from_root=guesses, source_root=_SOURCE_ROOT)


def _files_of(project: str, rest: str) -> list[str]:
    """List the files of what follows a project's namespace, such as `.Models`. That is a namespace, or else a type."""
    path = project.rstrip("/") + rest.replace(".", "/")
    files = [f"{path}/{ANY_FILE}.cs", f"{path}.cs"] if rest else [f"{path}/{ANY_FILE}.cs"]
    return [file.removeprefix("/") for file in files]


@layout.cached
def _projects(lookup: FileLookup) -> dict[str, str]:
    """Return the folder of each project, by each namespace that its code may start with."""
    folders: dict[str, str] = {}
    for folder, names in layout.listing(lookup).items():
        for name in names:
            if name.endswith(_PROJECT_FILES):
                for namespace in _namespaces_of(lookup, folder, name):
                    folders.setdefault(namespace, folder)
    for folder in layout.listing(lookup):
        if "." in layout.name_of(folder):
            folders.setdefault(layout.name_of(folder), folder)
    return folders


def _namespaces_of(lookup: FileLookup, folder: str, project_file: str) -> list[str]:
    if declared := _ROOT_NAMESPACE.search(lookup.text(folder + project_file)):
        return [declared[1], project_file.rpartition(".")[0]]
    project = project_file.rpartition(".")[0]
    # The project `Catalog` of the solution `Shop` often has its code in `Shop.Catalog`.
    return [project, *(f"{solution}.{project}" for solution in _solutions(lookup))]


@layout.cached
def _solutions(lookup: FileLookup) -> list[str]:
    names = [*lookup.names_in(""), *lookup.names_in("src/")]
    return [name.rpartition(".")[0] for name in names if name.endswith((".sln", ".slnx"))]
