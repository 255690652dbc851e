"""Which ecosystem's reader each manifest calls for."""

from collections.abc import Callable

from axiom_daemon.scan.ecosystems import go, node, python, rust
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

Reader = Callable[[Folder], PackageFacts]

READER_BY_MANIFEST: dict[str, Reader] = {
    "pyproject.toml": python.read,
    "setup.py": python.read,
    "requirements.txt": python.read,
    "Pipfile": python.read,
    "package.json": node.read,
    "go.mod": go.read,
    "go.work": go.read,
    "Cargo.toml": rust.read,
}
