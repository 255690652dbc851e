"""One of a host's JSON files, and a receipt of what Axiom added to it."""

import contextlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_client.install import jsontext

_NEW_FILE = "{}\n"


class Receipt(Struct):
    """What uninstalling needs in order to leave no trace, beyond taking out the entries that are plainly Axiom's."""

    original: str | None = "kept"
    """None if there was no file, or its text if that was blank."""
    new_folders: list[str] = []
    containers: list[tuple[list[str], str | None]] = []
    """Each object or list that was added to, with its text if it was empty, or None if it was absent."""
    items: list[tuple[list[str], str]] = []
    """Plain list items that the user might have added alike."""


class HostFile:
    """Edits are made in memory, so that a file that cannot be parsed stops everything before anything is written."""

    def __init__(self, path: Path, receipt: Receipt) -> None:
        self.path, self.receipt = path, receipt
        self.changes: list[str] = []
        try:
            self._on_disk = path.read_bytes().decode() if path.exists() else None
            self.text = self._on_disk if self._on_disk and self._on_disk.strip() else _NEW_FILE
            is_object = isinstance(jsontext.parse(self.text), dict)
        except json.JSONDecodeError as error:
            raise self._refusal(f"line {error.lineno} is not valid JSON ({error.msg})") from error
        except UnicodeDecodeError as error:
            raise self._refusal("it is not UTF-8") from error
        except OSError as error:
            raise self._refusal(f"it cannot be read ({error.strerror})") from error
        if not is_object:
            raise self._refusal("it does not hold a JSON object")

    def _refusal(self, cause: str) -> AxiomError:
        return AxiomError(f"Nothing was changed, because of {self.path}: {cause}. Mend it and try again.")

    def get(self, path: Sequence[str]) -> Any:
        value = jsontext.parse(self.text)
        for step in path:
            value = value.get(step) if isinstance(value, dict) else None
        return value

    def _make_room(self, path: Sequence[str], kind: type) -> None:
        for depth in range(len(path) + 1):
            here, wanted = list(path[:depth]), kind if depth == len(path) else dict
            value = self.get(here)
            if value is None and here[-1] not in self.get(here[:-1]):
                self.text = jsontext.append(self.text, here[:-1], here[-1], wanted())
                self._note(here, None)
            elif not isinstance(value, wanted):
                raise self._refusal(f"`{'.'.join(here)}` should be {'a list' if wanted is list else 'an object'}")
            elif not value:
                self._note(here, jsontext.source(self.text, here))

    def _note(self, path: list[str], before: str | None) -> None:
        if all(path != noted for noted, _ in self.receipt.containers):
            self.receipt.containers.append((path, before))

    def put(self, path: Sequence[str], value: Any, change: str) -> None:
        """Set an object's member that is Axiom's own."""
        if self.get(path) != value:
            self.drop(path)
            self._make_room(path[:-1], dict)
            self.text = jsontext.append(self.text, path[:-1], path[-1], value)
            self.changes.append(change)

    def drop(self, path: Sequence[str]) -> bool:
        is_present = self.get(path) is not None
        if is_present:
            self.text = jsontext.remove(self.text, path)
        return is_present

    def add_item(self, path: Sequence[str], item: Any, change: str) -> None:
        self._make_room(path, list)
        if item not in self.get(path):
            self.text = jsontext.append(self.text, path, None, item)
            self.receipt.items += [(list(path), item)] * isinstance(item, str)
            self.changes.append(change)

    def drop_items(self, path: Sequence[jsontext.Step], items: Any, is_ours: Callable[[Any], bool]) -> bool:
        """Take the matching ones out of `items`, the list at `path`."""
        ours = [index for index, item in enumerate(items if isinstance(items, list) else ()) if is_ours(item)]
        for index in reversed(ours):
            self.text = jsontext.remove(self.text, [*path, index])
        return bool(ours)

    def undo_receipt(self) -> None:
        for path, item in self.receipt.items:
            if self.drop_items(path, self.get(path), lambda each, item=item: each == item):  # type: ignore[misc]
                self.changes.append(f"remove `{item}`")
        for path, before in sorted(self.receipt.containers, key=lambda noted: -len(noted[0])):
            if self.get(path) in ({}, []):
                self.text = (
                    jsontext.remove(self.text, path) if before is None else jsontext.rewrite(self.text, path, before)
                )

    def save(self) -> None:
        if self._on_disk is None or not self._on_disk.strip():
            self.receipt.original = self._on_disk
            self.receipt.new_folders += [str(folder) for folder in self.path.parents if not folder.exists()]
        # Resolved, so that a link into a dotfiles repository stays a link.
        write_atomically(self.path.resolve(), self.text.encode(), mode=0o600)

    def save_or_remove(self) -> None:
        """After uninstalling: put back the blank file, or no file, if nothing but Axiom was ever in it."""
        if self.text == _NEW_FILE and self.receipt.original is None:
            self.path.resolve().unlink(missing_ok=True)
            for folder in self.receipt.new_folders:
                with contextlib.suppress(OSError):
                    Path(folder).rmdir()
        elif self._on_disk is not None and self.text != self._on_disk:
            is_blank = self.text == _NEW_FILE and self.receipt.original != "kept"
            write_atomically(self.path.resolve(), (self.receipt.original or "" if is_blank else self.text).encode())
