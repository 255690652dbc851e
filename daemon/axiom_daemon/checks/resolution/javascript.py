"""Where a JavaScript or TypeScript import leads: by a relative path, an alias or a workspace package."""

import posixpath
from typing import Any

from axiom_client.nested import dig, table_at, text_at
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout, tsconfig
from axiom_daemon.checks.resolution.target import Target, existing_or_all
from axiom_daemon.checks.uses import Use

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".d.ts")
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_OTHER_EXTENSIONS = (".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro", ".json", ".css", ".scss", ".svg")
_USUAL_ALIASES = ("@/", "~/")


def resolve(use: Use, importer: str, lookup: FileLookup) -> Target:
    """Find where a use leads."""
    if not use.is_declaration:
        return _resolve_import(lookup, layout.folder_of(importer), use.name.partition("?")[0])
    if referenced := layout.referenced_files(importer, use.own_folder, "package.json"):
        return Target(referenced)
    folder = _workspace_packages(lookup).get(use.name)
    return Target() if folder is None else Target([f"{folder}package.json"])


@layout.cached
def _resolve_import(lookup: FileLookup, folder: str, specifier: str) -> Target:
    files = existing_or_all(_files_of(lookup, _places(lookup, folder, specifier)), lookup)
    if not files:
        return Target()
    return Target(files, _names_from_outside(lookup, folder, files[0]))


def _places(lookup: FileLookup, folder: str, specifier: str) -> list[str | None]:
    """List the paths that a specifier may mean, before an extension or an index file is added."""
    if specifier.startswith("."):
        return [layout.join(folder, specifier)]
    config = tsconfig.for_folder(lookup, folder)
    if aliased := _substitute(config.paths, specifier):
        return [layout.join(config.paths_folder, path) for path in aliased]
    if specifier.startswith((*_USUAL_ALIASES, "#")):
        return _by_package_alias(lookup, folder, specifier)
    if config.base_folder is not None and _is_in(lookup, config.base_folder, specifier):
        return [layout.join(config.base_folder, specifier)]
    return _in_workspace_package(lookup, specifier)


def _substitute(aliases: dict[str, Any], specifier: str) -> list[str]:
    """Apply the closest alias of `paths`, `imports` or `exports`, in each of which one `*` stands for any text."""
    if specifier in aliases:
        return _strings_in(aliases[specifier])
    for alias in sorted(aliases, key=lambda alias: alias.find("*"), reverse=True):
        start, star, end = alias.partition("*")
        # An alias for everything is a fallback, which would make every package the project's own.
        if star and start and specifier.startswith(start) and specifier.endswith(end):
            middle = specifier.removeprefix(start).removesuffix(end)
            return [path.replace("*", middle, 1) for path in _strings_in(aliases[alias])]
    return []


def _strings_in(value: Any) -> list[str]:
    """List the paths in a string, a list or a table of conditions."""
    strings = []
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            strings.append(item)
        elif isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, list):
            waiting += item
    return strings[::-1]


def _by_package_alias(lookup: FileLookup, folder: str, specifier: str) -> list[str | None]:
    manifest = layout.nearest(lookup, folder, "package.json")
    package = layout.folder_of(manifest or "")
    if specifier.startswith("#"):
        aliases = table_at(layout.table(lookup, f"{package}package.json"), "imports")
        return [layout.join(package, path) for path in _substitute(aliases, specifier) if path.startswith(".")]
    inner_path, src, _ = f"/{folder.removeprefix(package)}".partition("/src/")
    source_folder = f"{package}.{inner_path}/src" if src else f"{package}src"
    places = [layout.join(source_folder, specifier[2:])]
    if not src and not lookup.exists(source_folder):  # Next.js and Nuxt projects often have no `src`.
        places.append(layout.join(package, specifier[2:]))
    return places


def _is_in(lookup: FileLookup, folder: str, specifier: str) -> bool:
    """Say whether the folder has what a bare specifier starts with, so that the specifier names no package."""
    first_part, slash, _ = specifier.partition("/")
    start = layout.join(folder, first_part)
    if slash and start:
        return lookup.exists(start)
    return any(lookup.exists(path) for path in _files_of(lookup, [start]))


def _in_workspace_package(lookup: FileLookup, specifier: str) -> list[str | None]:
    parts = specifier.split("/")
    name_length = 2 if specifier.startswith("@") else 1
    package = _workspace_packages(lookup).get("/".join(parts[:name_length]))
    if package is None:
        return []
    subpath = "/".join([".", *parts[name_length:]])
    exports = dig(layout.table(lookup, f"{package}package.json"), "exports")
    exported = _substitute(table_at(exports), subpath)
    # What is exported is often built from the file of the same name in `src`.
    sources = [path.replace("./dist/", "./src/") for path in exported]
    return [layout.join(package, path) for path in sources or [f"src/{subpath}", subpath]]


@layout.cached
def _workspace_packages(lookup: FileLookup) -> dict[str, str]:
    """Return the folder of each of the project's packages, by name."""
    folders: dict[str, str] = {}
    for folder in layout.folders_with(lookup, "package.json"):
        if name := text_at(layout.table(lookup, f"{folder}package.json"), "name"):
            folders.setdefault(name, folder)
    return folders


def _files_of(lookup: FileLookup, places: list[str | None]) -> list[str]:
    files = []
    for place in places:
        if place is None:
            continue
        stem, extension = posixpath.splitext(place)
        if extension in _COMPILED_FROM:
            files += [place, *(stem + source for source in _COMPILED_FROM[extension])]
        elif extension in _OTHER_EXTENSIONS or (
            extension and lookup.exists(place) and not lookup.names_in(f"{place}/")
        ):
            files.append(place)
        else:
            files += [place + ending for ending in _EXTENSIONS]
            files += [posixpath.join(place, f"index{ending}") for ending in _EXTENSIONS]
    return files


def _names_from_outside(lookup: FileLookup, folder: str, path: str) -> list[str]:
    """List the name of a file of another package, as `@acme/db/pool` is that of `../../db/src/pool.ts`."""
    manifest = layout.nearest(lookup, layout.folder_of(path), "package.json")
    if manifest is None or folder.startswith(layout.folder_of(manifest)):
        return []
    name = text_at(layout.table(lookup, manifest), "name")
    subpath = path.removeprefix(layout.folder_of(manifest)).removeprefix("src/")
    module = f"{name}/{posixpath.splitext(subpath)[0]}"
    return [module.removesuffix("/index")] if name else []
