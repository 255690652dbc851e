"""Changing several hosts' files together: all are parsed and edited before any is written."""

import contextlib
from collections.abc import Collection
from pathlib import Path
from typing import TypeVar

from axiom_client.errors import AxiomError
from axiom_client.install import launcher, receipts
from axiom_client.install.hostfile import HostFile
from axiom_client.install.jsonfile import JsonFile
from axiom_client.install.receipts import Receipt
from axiom_client.install.textfiles import OwnFile, RulesFile, TomlFile
from axiom_shims.location import Location

File = TypeVar("File", bound=HostFile)
_BY_KIND: dict[str, type[HostFile]] = {each.kind: each for each in (JsonFile, TomlFile, RulesFile, OwnFile)}


class Setup:
    def __init__(self, checkout: Location | None = None) -> None:
        """Without a `checkout`, only the user's own files may be changed."""
        self.checkout = checkout
        self.host = ""
        """The host whose files are being opened."""
        self._receipts = receipts.load()
        self._files: dict[Path, HostFile] = {}

    def open(self, kind: type[File], path: Path, *, project: str = "") -> File:
        if path not in self._files:
            self._files[path] = kind(path, self._receipts.setdefault(str(path), Receipt(kind.kind, [], project)))
        file = self._files[path]
        assert isinstance(file, kind)
        file.receipt.hosts = sorted({*file.receipt.hosts, self.host})
        return file

    def open_in_checkout(self, name: str) -> RulesFile | None:
        if self.checkout is None:
            return None
        path = Path(self.checkout.root, name)
        if not path.resolve().is_relative_to(self.checkout.root):
            raise AxiomError(f"Nothing was changed, because {path} leads out of the checkout through a symbolic link.")
        return self.open(RulesFile, path, project=self.checkout.project)

    @property
    def paths(self) -> set[Path]:
        return set(self._files)

    @property
    def changes(self) -> list[str]:
        return [f"In {path}: {', '.join(file.changes)}" for path, file in self._files.items() if file.changes]

    @property
    def changed_hosts(self) -> set[str]:
        return {host for file in self._files.values() if file.changes for host in file.receipt.hosts}

    def write(self) -> None:
        launcher.write_launcher()
        receipts.save(self._receipts)
        for file in (file for file in self._files.values() if file.changes):
            file.save()

    def plan_removal(self, projects: Collection[str] | None) -> None:
        """Of the files in these projects' checkouts, or with None of all files."""
        for path, receipt in self._receipts.items():
            if projects is None or receipt.project in projects:
                self._files[Path(path)] = file = _BY_KIND[receipt.kind](Path(path), receipt)
                file.uninstall()

    def write_removal(self) -> None:
        for path, file in self._files.items():
            file.save_or_remove()
            del self._receipts[str(path)]
        for folder in sorted(
            {each for file in self._files.values() for each in file.receipt.new_folders}, reverse=True
        ):
            with contextlib.suppress(OSError):
                Path(folder).rmdir()
        receipts.save(self._receipts)
