"""Where a Go import leads: into one of the project's modules."""

import re

from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout
from axiom_daemon.checks.resolution.target import ANY_FILE, Target
from axiom_daemon.checks.uses import Use

_MODULE = re.compile(r'(?m)^module[ \t]+"?([^\s"]+)')


def resolve(use: Use, importer: str, lookup: FileLookup) -> Target:
    """Find where a use leads."""
    modules = _modules(lookup, layout.nearest(lookup, layout.folder_of(importer), "go.mod"))
    holding = [module for module in modules if f"{use.name}/".startswith(f"{module}/")]
    if not holding:
        return Target()
    module = max(holding, key=len)
    folder = layout.subfolder(modules[module], "." + use.name.removeprefix(module))
    return Target() if folder is None else Target([f"{folder}{ANY_FILE}.go"])


@layout.cached
def _modules(lookup: FileLookup, own_manifest: str | None) -> dict[str, str]:
    """Return the folder of each of the project's modules, by its path."""
    folders: dict[str, str] = {}
    for folder in (layout.folder_of(own_manifest or ""), *layout.folders_with(lookup, "go.mod")):
        if module := _MODULE.search(lookup.text(f"{folder}go.mod").removeprefix("\ufeff")):
            folders.setdefault(module[1], folder)
    return folders
