"""Where a Rust path leads: within its own crate, or into another of the workspace."""

from itertools import takewhile

from axiom_client.nested import text_at
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import layout
from axiom_daemon.checks.resolution.target import Target, module_files
from axiom_daemon.checks.uses import Use

_ENDINGS = (".rs", "/mod.rs")
_MAIN_FILES = ("lib.rs", "main.rs", "mod.rs")


def resolve(use: Use, importer: str, lookup: FileLookup) -> Target:
    """Find where a use leads."""
    if referenced := layout.referenced_files(importer, use.own_folder, "Cargo.toml"):
        return Target(referenced)
    first, *parts = use.name.split("::")
    own_root = _source_root(lookup, layout.folder_of(importer))
    if first == "crate":
        return _target(lookup, own_root, parts, own_root)
    if first in ("self", "super"):
        return _target(lookup, own_root, _from_crate_root(importer.removeprefix(own_root), [first, *parts]), own_root)
    crate = _crates(lookup).get(first.replace("-", "_"))
    if crate is None:
        return Target()
    if use.is_declaration:
        return Target([f"{crate}Cargo.toml"])
    return _target(lookup, f"{crate}src/", parts, own_root)


def _target(lookup: FileLookup, root: str, parts: list[str], own_root: str) -> Target:
    modules = list(takewhile(str.islower, parts))  # A type or a `*` ends the modules.
    files = module_files(root, modules, _ENDINGS, lookup) if modules else [f"{root}lib.rs"]
    return Target(files, ["::".join(["crate", *parts])] if root == own_root else [])


def _from_crate_root(file: str, parts: list[str]) -> list[str]:
    """Return the parts of a path that starts with `self` or `super`, as they would follow `crate`."""
    *modules, file_name = file.split("/")
    if file_name not in _MAIN_FILES:
        modules.append(file_name.removesuffix(".rs"))
    for part in parts:
        if part == "super":
            modules = modules[:-1]
        elif part != "self":
            modules.append(part)
    return modules


@layout.cached
def _source_root(lookup: FileLookup, folder: str) -> str:
    """Return the folder that `crate` stands for. A test, an example or a file in `src/bin` is a crate of its own."""
    package = layout.folder_of(layout.nearest(lookup, folder, "Cargo.toml") or "")
    for enclosing in reversed(layout.enclosing_folders(folder)):
        if enclosing.startswith(package) and enclosing != package and layout.name_of(enclosing) == "src":
            return folder if folder.startswith(f"{enclosing}bin/") else enclosing
    return folder


@layout.cached
def _crates(lookup: FileLookup) -> dict[str, str]:
    """Return the folder of each of the project's crates, by the name that code uses."""
    folders: dict[str, str] = {}
    for folder in layout.folders_with(lookup, "Cargo.toml"):
        manifest = layout.table(lookup, f"{folder}Cargo.toml")
        for section in ("package", "lib"):
            if name := text_at(manifest, section, "name"):
                folders.setdefault(name.replace("-", "_"), folder)
    return folders
