"""Rust crates and workspaces."""

from axiom_client.nested import dig, list_at, table_at, text_at
from axiom_daemon.checks.uses import Use
from axiom_daemon.scan import sources
from axiom_daemon.scan.ecosystems import workspaces
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder


def read(folder: Folder) -> PackageFacts:
    """Describe the crate or workspace that a folder's `Cargo.toml` declares."""
    manifest = folder.read_table("Cargo.toml")
    if not manifest:
        return PackageFacts("Rust", tools=["cargo"])
    package = manifest.get("package") or dig(manifest, "workspace", "package")
    shared = table_at(workspaces.root_of(folder, workspace_members).read_table("Cargo.toml"), "workspace", "package")
    version = text_at(package, "rust-version") or text_at(shared, "rust-version")
    if not version:
        version = text_at(folder.read_table("rust-toolchain.toml"), "toolchain", "channel")
    has_members = bool(workspace_members(folder))
    workspace_flag = " --workspace" if has_members else ""
    return PackageFacts(
        language="Rust",
        name=text_at(package, "name"),
        version=version,
        description=text_at(package, "description"),
        tools=["cargo"],
        dependencies={"Cargo.toml": _dependencies(folder)},
        development_only=table_at(manifest, "dev-dependencies").keys() - table_at(manifest, "dependencies").keys(),
        commands={
            "build": f"cargo build{workspace_flag}",
            "test": f"cargo test{workspace_flag}",
            "lint": f"cargo clippy{workspace_flag}",
            "format": "cargo fmt --all" if has_members else "cargo fmt",
        },
        conventions=_conventions(folder, text_at(package, "edition") or text_at(shared, "edition")),
    )


def workspace_members(folder: Folder) -> list[str]:
    """Return the globs for the members of a Cargo workspace, among which are its root's dependencies by path."""
    manifest = folder.read_table("Cargo.toml")
    if "workspace" not in manifest:
        return []
    specs = [*table_at(manifest, "dependencies").values(), *table_at(manifest, "workspace", "dependencies").values()]
    members = list_at(manifest, "workspace", "members") + [dig(spec, "path") for spec in specs]
    return workspaces.globs(members, list_at(manifest, "workspace", "exclude"))


def _dependencies(folder: Folder) -> list[Use]:
    """List a crate's dependencies. A workspace's shared ones count only if a crate that is no example takes them."""
    manifest = folder.read_table("Cargo.toml")
    untaken = set(table_at(manifest, "workspace", "dependencies"))
    crates = [path for path in folder.files_under() if path.endswith("/Cargo.toml")] if untaken else []
    for path in crates:
        if not sources.is_side_folder(path.rpartition("/")[0]):
            untaken -= {use.name for use in folder.read_dependencies(path)}
    untaken -= {*table_at(manifest, "dependencies"), *table_at(manifest, "dev-dependencies")}
    return [use for use in folder.read_dependencies("Cargo.toml") if use.name not in untaken]


def _conventions(folder: Folder, edition: str) -> list[str]:
    conventions = []
    if edition:
        conventions.append(f"Rust is edition {edition}.")
    rustfmt = folder.read_table("rustfmt.toml") | folder.read_table(".rustfmt.toml")
    if width := rustfmt.get("max_width"):
        conventions.append(f"Rust lines are at most {width} characters.")
    return conventions
