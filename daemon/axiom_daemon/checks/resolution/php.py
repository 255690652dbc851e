"""Where a PHP name or an included file leads, by the PSR-4 rules in `composer.json`."""

from axiom_client.nested import list_at, table_at, text_at
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout
from axiom_daemon.checks.resolution.target import ANY_FILE, Target
from axiom_daemon.checks.uses import Use


def resolve(use: Use, importer: str, lookup: FileLookup) -> Target:
    """Find where a use leads."""
    if use.is_declaration:
        return _resolve_package(lookup, use.name)
    folder = layout.folder_of(importer)
    if use.name.startswith("."):
        path = layout.join(folder, use.name)
        return Target([path] if path else [])
    namespaces = _namespaces(lookup, layout.folder_of(layout.nearest(lookup, folder, "composer.json") or ""))
    prefix = max((prefix for prefix in namespaces if f"{use.name}\\".startswith(prefix)), key=len, default=None)
    if prefix is None:
        return Target()
    rest = use.name[len(prefix) :].replace("\\", "/")
    files = []
    for root in namespaces[prefix]:
        # The prefix for everything is a fallback, which would make every package the project's own.
        if prefix or lookup.exists(root + rest.partition("/")[0]):
            files += _files_of(lookup, root, rest)
    return Target(files)


def _files_of(lookup: FileLookup, root: str, rest: str) -> list[str]:
    """List the files of a name, which is a class's or else a namespace's."""
    if not rest:
        return [f"{root}{ANY_FILE}.php"]
    class_file = f"{root}{rest}.php"
    if lookup.exists(class_file):
        return [class_file]
    return [class_file, f"{root}{rest}/{ANY_FILE}.php"]


@layout.cached
def _resolve_package(lookup: FileLookup, name: str) -> Target:
    manifests = [f"{folder}composer.json" for folder in layout.folders_with(lookup, "composer.json")]
    return Target([path for path in manifests if text_at(layout.table(lookup, path), "name") == name])


@layout.cached
def _namespaces(lookup: FileLookup, own_package: str) -> dict[str, list[str]]:
    """Return the folders of each prefix. Where several of the project's packages have one, the importer's own counts."""
    namespaces = {"App\\": [f"{own_package}app/"]}
    others = [package for package in layout.folders_with(lookup, "composer.json") if package != own_package]
    for package in others:
        namespaces = _psr_4(lookup, package) | namespaces
    return namespaces | _psr_4(lookup, own_package)


def _psr_4(lookup: FileLookup, package: str) -> dict[str, list[str]]:
    manifest = layout.table(lookup, f"{package}composer.json")
    namespaces: dict[str, list[str]] = {}
    for section in ("autoload", "autoload-dev"):
        rules = table_at(manifest, section, "psr-4")
        for prefix in rules:
            for relative in list_at(rules, prefix) or [rules[prefix]]:
                folder = layout.subfolder(package, relative) if isinstance(relative, str) else None
                if folder is not None:
                    namespaces.setdefault(prefix, []).append(folder)
    return namespaces
