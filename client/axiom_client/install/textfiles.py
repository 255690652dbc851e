"""The hosts' files that are not JSON to be merged: TOML, rules files, and files that are wholly Axiom's."""

import re
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from axiom_client.install.hostfile import BRIDGE_MODULE, SERVER, HostFile
from axiom_client.install.launcher import is_our_command
from axiom_client.nested import dig

_BEGIN, _END = "<!-- axiom:begin -->", "<!-- axiom:end -->"
_BLOCK = re.compile(rf"(?s){_BEGIN}.*?{_END}(?:\r?\n)?")
_MARK = "# Added by Axiom"


class _AppendedTo(HostFile):
    def _append(self, text: str) -> None:
        gap = "" if not self.text else "\n" if self.text.endswith("\n") else "\n\n"
        self.receipt.appended = (gap + text).replace("\n", "\r\n" if "\r\n" in self.text else "\n")
        self.text += self.receipt.appended

    def _without_appended(self) -> str:
        before, found, after = self.text.partition(self.receipt.appended or "\0")
        # The file had no final newline then, and what has been added since needs one.
        return before + "\n" * bool(found and before and after and not before.endswith("\n")) + after


class TomlFile(_AppendedTo):
    kind = "toml"

    def add_server(self, key: str, wanted: dict[str, Any], change: str = f"add the `{SERVER}` MCP server") -> None:
        if entry := self.updated_server(dig(self._parsed(self.text), key, SERVER), wanted):
            self._drop_server(key)
            self._append(tomlkit.dumps({key: {SERVER: entry}}))
            self._parsed(self.text, f"`{key}` must be written as [{key}.NAME] tables")
            self.changes.append(change)

    def add_default(self, key: str, value: int, change: str) -> None:
        """A top-level setting, unless the user has their own. It goes first, since any later line may be in a table."""
        if key not in self._parsed(self.text):
            body, newline = self.text.removeprefix("\ufeff"), "\r\n" if "\r\n" in self.text else "\n"
            self.text = f"{self.text.removesuffix(body)}{key} = {value}  {_MARK}{newline}{body}"
            self.changes.append(change)

    def uninstall(self) -> None:
        if self._drop_server("mcp_servers"):
            self.changes.append(f"remove the `{SERVER}` MCP server")
        self.text = re.sub(rf"\w+ = \d+  {_MARK}\r?\n", "", self.text)

    def _parsed(self, text: str, cause: str = "") -> dict[str, Any]:
        try:
            return tomllib.loads(text.removeprefix("\ufeff"))
        except tomllib.TOMLDecodeError as error:
            raise self.refusal(cause or f"it is not valid TOML: {error}") from error

    def _drop_server(self, key: str) -> bool:
        """By its text if that is as it was written. tomlkit would also take the comments after a table."""
        wanted = self._parsed(self.text)
        if BRIDGE_MODULE not in str(entry := dig(wanted, key, SERVER)):
            return False
        if self.receipt.appended in self.text and dig(tomllib.loads(self.receipt.appended), key, SERVER) == entry:
            self.text = self._without_appended()
        else:
            table = rf"^\[{key}\.\"?{SERVER}\"?(?:\..*)?\].*\n(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#\[].*\n?)*"
            self.text = re.sub(table, "", self.text, flags=re.MULTILINE)
        del wanted[key][SERVER]
        if {key: {}} | self._parsed(self.text, cause := f"[{key}.{SERVER}] must be removed by hand") != wanted:
            raise self.refusal(cause)
        return True


class RulesFile(_AppendedTo):
    """Markdown that the host puts before the model."""

    kind = "block"

    def add_block(self, text: str, *, front_matter: str = "") -> None:
        if not _BLOCK.search(self.text):
            self._append(f"{'' if self.text else front_matter}{_BEGIN}\n{text}\n{_END}\n")
            self.changes.append("add a block that tells the agent to fetch its briefing")

    def uninstall(self) -> None:
        """A block that came with the repository is a teammate's, and stays."""
        if self.receipt.appended and _BLOCK.search(self.text):
            self.text = _BLOCK.sub("", self._without_appended())
            self.changes.append("remove Axiom's block")


class OwnFile(HostFile):
    kind = "own"

    @staticmethod
    def is_free(path: Path) -> bool:
        return not path.exists() or (path.is_file() and is_our_command(path.read_text(errors="replace")))

    def put(self, text: str, change: str, *, is_executable: bool = False) -> None:
        if not self.is_free(self.path):
            raise self.refusal("Axiom needs this name, and the file is not Axiom's")
        self.mode = 0o700 if is_executable else 0o600
        if self.text != text:
            self.text, self.receipt.original = text, None
            self.changes.append(change)

    def uninstall(self) -> None:
        if is_our_command(self.text):
            self.text = ""
            self.changes.append("remove the file")
