"""A file that an agent host reads, and that Axiom adds to."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_client.install.receipts import Kind, Receipt

SERVER = "axiom"
BRIDGE_MODULE = "axiom_client.mcp"


class HostFile(ABC):
    """Edits are made in memory, so that a file that cannot be parsed stops everything before anything is written."""

    kind: ClassVar[Kind]
    blank: ClassVar[str] = ""
    """What a file that is missing or blank is taken to hold."""

    def __init__(self, path: Path, receipt: Receipt) -> None:
        self.path, self.receipt = path, receipt
        self.changes: list[str] = []
        self.mode = 0o666 if receipt.project else 0o600
        try:
            self._on_disk = path.read_bytes().decode() if path.exists() else None
        except UnicodeDecodeError as error:
            raise self.refusal("it is not UTF-8") from error
        except OSError as error:
            raise self.refusal(f"it cannot be read ({error.strerror})") from error
        self._was_blank = not (self._on_disk or "").lstrip("\ufeff").strip()
        self.text = self.blank if self._was_blank else self._on_disk or ""
        if self._was_blank:
            receipt.original = self._on_disk
            receipt.new_folders += [str(folder) for folder in path.parents if not folder.exists()]

    @abstractmethod
    def uninstall(self) -> None:
        """Take out all that is Axiom's."""

    def refusal(self, cause: str) -> AxiomError:
        return AxiomError(f"Nothing was changed, because of {self.path}: {cause}. Mend it and try again.")

    def updated_server(self, present: Any, wanted: dict[str, Any]) -> dict[str, Any] | None:
        """The MCP entry to write, keeping what the user has added to it; or None if the present one will do."""
        if present is None:
            return wanted
        if isinstance(present, dict) and BRIDGE_MODULE in str(present):
            return present | wanted if present | wanted != present else None
        if "axiom-mcp'" in str(present):  # The user's own entry for the bridge.
            return None
        raise self.refusal(f"it has another MCP server named `{SERVER}`, which needs a different name")

    def save(self) -> None:
        # Resolved, so that a link into a dotfiles repository stays a link.
        write_atomically(self.path.resolve(), self.text.encode(), mode=self.mode)

    def save_or_remove(self) -> None:
        """After uninstalling: put back the blank file, or no file, if nothing but Axiom was ever in it."""
        if self._was_blank or self.text == self._on_disk:
            return
        text = self.receipt.original if self.text == self.blank and self.receipt.original != "kept" else self.text
        if text is None:
            self.path.resolve().unlink()
        else:
            write_atomically(self.path.resolve(), text.encode())
