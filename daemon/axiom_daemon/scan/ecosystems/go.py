"""Go modules and workspaces."""

import re

from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder


def read(folder: Folder) -> PackageFacts:
    """Describe the module in a folder. A workspace that is no module itself has no commands."""
    manifest = folder.read_text("go.mod") or folder.read_text("go.work")
    facts = PackageFacts("Go", name=_directive(manifest, "module"), version=_directive(manifest, "go"))
    facts.dependencies["go.mod"] = folder.read_dependencies("go.mod")
    if facts.name:
        has_linter = folder.has_here_or_above(".golangci.yml", ".golangci.yaml", ".golangci.toml")
        facts.commands = {
            "build": "go build ./...",
            "test": "go test ./...",
            "lint": "golangci-lint run" if has_linter else "go vet ./...",
        }
    return facts


def _directive(manifest: str, name: str) -> str:
    match = re.search(rf"(?m)^{name}\s+(\S+)", manifest)
    return match[1] if match else ""
