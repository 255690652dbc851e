"""Rust crates and workspaces."""

from axiom_client.nested import dig, text_at
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder


def read(folder: Folder) -> PackageFacts:
    """Describe the crate or workspace that a folder's `Cargo.toml` declares."""
    manifest = folder.read_table("Cargo.toml")
    package = manifest.get("package") or dig(manifest, "workspace", "package")
    version = text_at(package, "rust-version")
    if not version:
        version = text_at(folder.read_table("rust-toolchain.toml"), "toolchain", "channel")
    workspace_flag = " --workspace" if "workspace" in manifest else ""
    return PackageFacts(
        language="Rust",
        name=text_at(package, "name"),
        version=version,
        description=text_at(package, "description"),
        tools=["cargo"],
        commands={
            "build": f"cargo build{workspace_flag}",
            "test": f"cargo test{workspace_flag}",
            "lint": f"cargo clippy{workspace_flag}",
            "format": "cargo fmt",
        },
        conventions=_conventions(folder, package),
    )


def _conventions(folder: Folder, package: object) -> list[str]:
    conventions = []
    if edition := text_at(package, "edition"):
        conventions.append(f"Rust is edition {edition}.")
    rustfmt = folder.read_table("rustfmt.toml") | folder.read_table(".rustfmt.toml")
    if width := rustfmt.get("max_width"):
        conventions.append(f"Rust lines are at most {width} characters.")
    return conventions
