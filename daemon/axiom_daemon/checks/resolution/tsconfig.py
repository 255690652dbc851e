"""The aliases in the `tsconfig.json` or `jsconfig.json` that applies to a folder."""

from typing import Any, NamedTuple

from axiom_client.nested import dig, list_at, table_at, text_at
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout

# Also ends a cycle of `extends`.
_MAX_FILES = 16


class Config(NamedTuple):
    paths: dict[str, Any]
    paths_folder: str
    """The folder that `paths` are relative to."""
    base_folder: str | None
    """That of `baseUrl`, if there is one."""


@layout.cached
def for_folder(lookup: FileLookup, folder: str) -> Config:
    """Return the aliases of the nearest config, and of those that it extends."""
    paths: dict[str, Any] = {}
    paths_folder = ""
    base_folder = None
    nearest = layout.nearest(lookup, folder, "tsconfig.json", "jsconfig.json")
    for path in reversed(_files_from(lookup, nearest) if nearest else []):
        options = table_at(layout.table(lookup, path), "compilerOptions")
        if base_url := text_at(options, "baseUrl"):
            base_folder = layout.subfolder(layout.folder_of(path), base_url)
        if "paths" in options:
            paths = table_at(options, "paths")
            paths_folder = layout.folder_of(path)
    return Config(paths, paths_folder if base_folder is None else base_folder, base_folder)


def _files_from(lookup: FileLookup, first: str) -> list[str]:
    """List a config and those that it builds on, each before any that it overrides."""
    files: list[str] = []
    waiting = [first]
    while waiting and len(files) < _MAX_FILES:
        path = waiting.pop()
        files.append(path)
        for relative in _bases_of(layout.table(lookup, path)):
            if base := layout.join(layout.folder_of(path), relative):
                waiting.append(base if base.endswith(".json") else f"{base}.json")
    return files


def _bases_of(config: Any) -> list[str]:
    """List the relative paths that a config extends, after those of the configs beside it that it refers to."""
    # Vite's template leaves `tsconfig.json` empty, and keeps the options in `./tsconfig.app.json`.
    references = [text_at(reference, "path") for reference in reversed(list_at(config, "references"))]
    bases = [path for path in references if path.startswith("./tsconfig")]
    for base in list_at(config, "extends") or [dig(config, "extends")]:
        if isinstance(base, str) and base.startswith("."):
            bases.append(base)
    return bases
