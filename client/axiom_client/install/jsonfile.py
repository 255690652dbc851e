"""A host's JSON file, with its hook entries and MCP servers."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from axiom_client import jsontext
from axiom_client.install.hostfile import BRIDGE_MODULE, SERVER, HostFile
from axiom_client.install.launcher import is_our_command
from axiom_client.install.receipts import Receipt
from axiom_client.nested import dig, list_at, table_at

_SERVER_LISTS = ("mcpServers", "servers", "mcp")


class JsonFile(HostFile):
    kind = "json"
    blank = "{}\n"

    def __init__(self, path: Path, receipt: Receipt) -> None:
        super().__init__(path, receipt)
        try:
            is_object = isinstance(self.get(), dict)
        except json.JSONDecodeError as error:
            raise self.refusal(f"line {error.lineno} is not valid JSON ({error.msg})") from error
        if not is_object:
            raise self.refusal("it does not hold a JSON object")

    def get(self, *path: str) -> Any:
        return dig(jsontext.parse(self.text), *path)

    def require(self, key: str, value: Any) -> None:
        """Add a top-level member that the host insists on, unless it is there."""
        if key not in self.get():
            self._add_member((), key, value)
            self.receipt.members.append(key)

    def add_item(self, path: Sequence[str], item: Any, change: str) -> None:
        self._make_room(path, list)
        if item not in self.get(*path):
            self.text = jsontext.append(self.text, path, None, item)
            self.receipt.items += [(list(path), item)] * isinstance(item, str)
            self.changes.append(change)

    def add_hook(self, event: str, handler: dict[str, Any], group: dict[str, Any] | None) -> None:
        """Some hosts want each handler in a `group`, with its matcher. An entry that is there is left exactly as it is."""
        if not any(handler in [entry, *_handlers(entry)] for entry in self._hook_entries(event)):
            self._drop_hooks(event)
            entry = handler if group is None else group | {"hooks": [handler]}
            self.add_item(("hooks", event), entry, f"add the {event} hook")

    def add_server(self, key: str, wanted: dict[str, Any], change: str = f"add the `{SERVER}` MCP server") -> None:
        if entry := self.updated_server(self.get(key, SERVER), wanted):
            if self.get(key, SERVER) is not None:
                self.text = jsontext.remove(self.text, (key, SERVER))
            self._add_member((key,), SERVER, entry)
            self.changes.append(change)

    def uninstall(self) -> None:
        for event in table_at(self.get(), "hooks"):
            if self._drop_hooks(event):
                self.changes.append(f"remove the {event} hook")
        for key in (key for key in _SERVER_LISTS if BRIDGE_MODULE in str(self.get(key, SERVER))):
            self.text = jsontext.remove(self.text, (key, SERVER))
            self.changes.append(f"remove the `{SERVER}` MCP server")
        for path, item in self.receipt.items:
            if self._drop_items(path, self.get(*path), lambda each, item=item: each == item):  # type: ignore[misc]
                self.changes.append(f"remove `{item}`")
        for key in (key for key in self.receipt.members if key in self.get() and not self._has_hooks()):
            self.text = jsontext.remove(self.text, (key,))
        for path, before in sorted(self.receipt.containers, key=lambda noted: -len(noted[0])):
            if self.get(*path) in ({}, []):
                self.text = (
                    jsontext.remove(self.text, path) if before is None else jsontext.rewrite(self.text, path, before)
                )

    def _has_hooks(self) -> bool:
        """Whether any are left that came after Axiom, and so may count on the members that it added."""
        return ["hooks"] in [path for path, _ in self.receipt.containers] and any(
            table_at(self.get(), "hooks").values()
        )

    def _add_member(self, path: Sequence[str], key: str, value: Any) -> None:
        self._make_room(path, dict)
        self.text = jsontext.append(self.text, path, key, value)

    def _make_room(self, path: Sequence[str], kind: type) -> None:
        for depth in range(len(path) + 1):
            here, wanted = list(path[:depth]), kind if depth == len(path) else dict
            value = self.get(*here)
            if value is None and here[-1] not in self.get(*here[:-1]):
                self.text = jsontext.append(self.text, here[:-1], here[-1], wanted())
                self._note(here, None)
            elif not isinstance(value, wanted):
                raise self.refusal(f"`{'.'.join(here)}` should be {'a list' if wanted is list else 'an object'}")
            elif not value:
                self._note(here, jsontext.source(self.text, here))

    def _note(self, path: list[str], before: str | None) -> None:
        if all(path != noted for noted, _ in self.receipt.containers):
            self.receipt.containers.append((path, before))

    def _hook_entries(self, event: str) -> list[Any]:
        return list_at(self.get(), "hooks", event)

    def _drop_items(self, path: Sequence[jsontext.Step], items: Any, is_ours: Callable[[Any], bool]) -> bool:
        """Take the matching ones out of `items`, the list at `path`."""
        ours = [index for index, item in enumerate(items if isinstance(items, list) else ()) if is_ours(item)]
        for index in reversed(ours):
            self.text = jsontext.remove(self.text, [*path, index])
        return bool(ours)

    def _drop_hooks(self, event: str) -> bool:
        """The user may have put a handler of their own in Axiom's group; that one stays."""
        before = self.text
        self._drop_items(
            ("hooks", event), self._hook_entries(event), lambda entry: all(map(_is_ours, _handlers(entry) or [entry]))
        )
        for index, group in enumerate(self._hook_entries(event)):
            self._drop_items(("hooks", event, index, "hooks"), _handlers(group), _is_ours)
        return self.text != before


def _handlers(group: Any) -> list[Any]:
    return list_at(group, "hooks")


def _is_ours(handler: Any) -> bool:
    return is_our_command(dig(handler, "command"))
