"""Where a Python import leads: from the importing file, or from a source root."""

import re
import sys

from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout
from axiom_daemon.checks.resolution.target import Target, module_files
from axiom_daemon.checks.uses import Use

_ENDINGS = (".py", "/__init__.py")
_SOURCE_ROOT = re.compile(r"|(?:.*/)?src/")


def resolve(use: Use, importer: str, lookup: FileLookup) -> Target:
    """Find where a use leads."""
    if use.is_declaration:
        return Target()
    folder = layout.folder_of(importer)
    if use.name.startswith("."):
        return _resolve_relative(lookup, folder, use.name)
    parts = use.name.split(".")
    if parts[0] in sys.stdlib_module_names:
        return Target()
    root = _root_holding(lookup, folder, parts[0])
    if root is not None:
        return Target(module_files(root, parts, _ENDINGS, lookup))
    return Target(paths_from_root=module_files("", parts, _ENDINGS, lookup), source_root=_SOURCE_ROOT)


def _resolve_relative(lookup: FileLookup, folder: str, name: str) -> Target:
    module = name.lstrip(".")
    levels_up = len(name) - len(module) - 1
    package = layout.subfolder(folder, "../" * levels_up)
    if package is None:
        return Target()
    files = module_files(package, module.split("."), _ENDINGS, lookup) if module else [f"{package}__init__.py"]
    path = package + module.replace(".", "/")
    roots = [root for root in _roots_above(lookup, package) if root != package or not root]
    return Target(files, [path.removeprefix(root).strip("/").replace("/", ".") for root in roots or [package]])


@layout.cached
def _roots_above(lookup: FileLookup, folder: str) -> list[str]:
    """List the folders, from this one up, that may be source roots: those that are in no package, nor under a `src`."""
    roots: list[str] = []
    for enclosing in reversed(layout.enclosing_folders(folder)):
        if layout.name_of(enclosing) == "src":
            return [enclosing, *roots]
        if enclosing and lookup.exists(f"{enclosing}__init__.py"):
            break
        roots.insert(0, enclosing)
    return roots


@layout.cached
def _root_holding(lookup: FileLookup, folder: str, module: str) -> str | None:
    """Return the source root that has a top-level module, for an import from a file in `folder`."""
    for root in _roots_above(lookup, folder):
        # A folder with no `__init__.py` may be a package too, so only the one that leads to the file shows a root.
        if folder.startswith(f"{root}{module}/"):
            return root
    projects = layout.folders_with(lookup, "pyproject.toml", "setup.py", "setup.cfg", "manage.py")
    own_projects = [project for project in reversed(projects) if folder.startswith(project)]
    for project in dict.fromkeys([*own_projects, "", *projects]):
        for root in (project, f"{project}src/"):
            if _is_module(lookup, root + module):
                return root
    return None


@layout.cached
def _is_module(lookup: FileLookup, path: str) -> bool:
    """Say whether there is Python code at the path. A folder `redis` that holds only a `Dockerfile` is no module."""
    if lookup.exists(f"{path}.py"):
        return True
    for name in lookup.names_in(f"{path}/"):
        if name.endswith(".py") or any(inner.endswith(".py") for inner in lookup.names_in(f"{path}/{name}/")):
            return True
    return False
