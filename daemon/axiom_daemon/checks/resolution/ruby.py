"""Where a Ruby `require` leads: from the requiring file, or from a folder on the load path."""

import re

from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout
from axiom_daemon.checks.resolution.target import Target
from axiom_daemon.checks.uses import Use

_LOAD_PATH = re.compile(r"(?:.*/)?(?:lib|app/[^/]+)/")


def resolve(use: Use, importer: str, lookup: FileLookup) -> Target:
    """Find where a use leads."""
    if use.is_declaration:
        return Target(layout.referenced_files(importer, use.own_folder, f"{use.name}.gemspec"))
    if not use.name.startswith("."):
        return _resolve_on_load_path(lookup, use.name)
    path = layout.join(layout.folder_of(importer), use.name)
    if not path:
        return Target()
    root = _LOAD_PATH.match(path)
    return Target([f"{path}.rb"], [path[root.end() :]] if root else [])


@layout.cached
def _resolve_on_load_path(lookup: FileLookup, name: str) -> Target:
    file = f"{name}.rb"
    roots = _load_path(lookup)
    for root in roots:
        if lookup.exists(root + file):
            return Target([root + file])
    namespace, slash, _ = name.partition("/")
    for root in roots:
        if slash and root.endswith("lib/") and lookup.exists(root + namespace):
            return Target([root + file])
    # With no namespace, as `redis` has none, a missing file is far more likely to be a gem's.
    return Target(paths_from_root=[file], source_root=_LOAD_PATH) if slash else Target()


@layout.cached
def _load_path(lookup: FileLookup) -> list[str]:
    roots = []
    for folder, names in layout.listing(lookup).items():
        if not folder or any(name == "Gemfile" or name.endswith(".gemspec") for name in names):
            roots.append(f"{folder}lib/")
            roots += [f"{folder}app/{name}/" for name in lookup.names_in(f"{folder}app/")]
    return roots
