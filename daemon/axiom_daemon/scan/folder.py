"""One folder of a checkout, with forgiving readers for the files in it."""

import json
import re
import tomllib
from collections.abc import Set
from typing import Any

from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks.tree import content_of

_JSON_EXTRAS = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)


class Folder:
    def __init__(self, root: str, path: str, files: Set[str], problems: list[Problem], read: set[str]) -> None:
        self.root, self.path, self._files, self._problems, self._read = root, path, files, problems, read

    def at(self, path: str) -> "Folder":
        return Folder(self.root, path, self._files, self._problems, self._read)

    def name_of(self, file: str) -> str:
        return f"{self.path}/{file}" if self.path else file

    def has(self, *files: str) -> bool:
        return any(self.name_of(file) in self._files for file in files)

    def has_here_or_above(self, *files: str) -> bool:
        return self.has(*files) or (bool(self.path) and self.at(self.path.rpartition("/")[0]).has_here_or_above(*files))

    def text(self, file: str) -> str:
        if not self.has(file):
            return ""
        self._read.add(self.name_of(file))
        return content_of(self.root, self.name_of(file)).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def data(self, file: str) -> dict[str, Any]:
        """A TOML file, or JSON with comments. One that does not parse is reported, and counts as empty."""
        text = self.text(file)
        try:
            parsed = (
                tomllib.loads(text) if file.endswith(".toml") else json.loads(_JSON_EXTRAS.sub(r"\1", text) or "{}")
            )
        except (ValueError, RecursionError) as error:
            problem = Problem(
                self.name_of(file),
                getattr(error, "lineno", None),
                f"it does not parse ({error}), so it was not scanned.",
            )
            self._problems += [problem] * (problem not in self._problems)
            return {}
        return parsed if isinstance(parsed, dict) else {}
