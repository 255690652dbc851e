"""Where a Swift import leads: into the folder of the target with that name."""

import re

from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout
from axiom_daemon.checks.resolution.target import ANY_FILE, Target
from axiom_daemon.checks.uses import Use

_SOURCE_ROOT = re.compile(r"(?:.*/)?Sources/")


def resolve(use: Use, importer: str, lookup: FileLookup) -> Target:
    """Find where a use leads."""
    if use.is_declaration:
        return Target(layout.referenced_files(importer, use.own_folder, "Package.swift"))
    module = use.name.partition(".")[0]
    folder = _targets(lookup).get(module)
    if folder is None:
        return Target(paths_from_root=[f"{module}/{ANY_FILE}.swift"], source_root=_SOURCE_ROOT)
    return Target([f"{folder}{ANY_FILE}.swift"])


@layout.cached
def _targets(lookup: FileLookup) -> dict[str, str]:
    """Return the folder of each target, by name. A package with one target may keep its code right in `Sources`."""
    folders: dict[str, str] = {}
    for package in layout.folders_with(lookup, "Sources"):
        if package and not lookup.exists(f"{package}Package.swift"):
            continue  # An app's own `Sources` has groups of files, which are no modules.
        for name in lookup.names_in(f"{package}Sources/"):
            folders.setdefault(name, f"{package}Sources/{name}/")
        folders.setdefault(layout.name_of(package), f"{package}Sources/")
    return folders
