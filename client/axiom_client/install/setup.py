"""Changing several hosts' files together: all are parsed and edited before any is written."""

from pathlib import Path

import msgspec

from axiom_client.files import write_atomically
from axiom_client.install import claude, launcher
from axiom_client.install.hostfile import HostFile, Receipt
from axiom_shims.home import state_file

HOSTS = {claude.NAME: claude}


class Setup:
    def __init__(self) -> None:
        self._record = Path(state_file("installed.json"))
        stored = self._record.read_bytes() if self._record.exists() else b"{}"
        self._receipts = msgspec.json.decode(stored, type=dict[str, Receipt])
        self._files: dict[Path, HostFile] = {}

    def open(self, path: Path) -> HostFile:
        if path not in self._files:
            self._files[path] = HostFile(path, self._receipts.setdefault(str(path), Receipt()))
        return self._files[path]

    @property
    def changes(self) -> list[str]:
        return [f"In {path}: {', '.join(file.changes)}" for path, file in self._files.items() if file.changes]

    def write(self) -> None:
        launcher.write_launcher()
        for file in (file for file in self._files.values() if file.changes):
            file.save()
            write_atomically(self._record, msgspec.json.encode(self._receipts))

    def plan_removal(self) -> None:
        for path in dict.fromkeys([*map(Path, self._receipts), *claude.paths()]):
            claude.uninstall(self.open(path))
            self.open(path).undo_receipt()

    def write_removal(self) -> None:
        for file in self._files.values():
            file.save_or_remove()
        self._record.unlink(missing_ok=True)
        launcher.remove_launcher()
