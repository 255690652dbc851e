"""One folder of a checkout, with forgiving readers for the files in it."""

import contextlib
import json
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

from axiom_client.nested import table_at
from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks import manifests
from axiom_daemon.checks.disk import LARGE_FILE_BYTES, content_of
from axiom_daemon.checks.parser import pool
from axiom_daemon.checks.uses import Use
from axiom_daemon.records import plain_yaml
from axiom_daemon.records.reading import Unreadable, decode, merge_marker_line

_MAX_YAML_DEPTH = 20
_XML_MANIFEST_ENDINGS = (".xml", ".csproj", ".fsproj", ".vbproj")


class Reading:
    """One scan's list of files, and what it has read of them. Paths are from the checkout's root."""

    def __init__(self, root: str, files: Iterable[str]) -> None:
        self.root = root
        self.files = sorted(files)
        self.file_set = frozenset(self.files)
        self.problems: list[Problem] = []
        self.paths_read: set[str] = set()
        self.tables: dict[str, dict[str, Any]] = {}
        self.dependencies: dict[str, list[Use]] = {}


class Folder:
    """A folder that is being scanned. A file that is missing or does not parse reads as empty."""

    def __init__(self, reading: Reading, path: str = "") -> None:
        self._reading = reading
        self.path = path
        """From the checkout's root, where it is ""."""
        self.name = path.rpartition("/")[2]

    def at(self, path: str) -> "Folder":
        """Return another folder of the same scan, by its path from the checkout's root."""
        return Folder(self._reading, path)

    def upwards(self) -> Iterator["Folder"]:
        """Yield this folder, and each one above it in the checkout."""
        yield self
        if self.path:
            yield from self.at(self.path.rpartition("/")[0]).upwards()

    def nearest_with(self, *names: str) -> "Folder | None":
        """Return this folder, or else the nearest above it, that has any of these files."""
        return next((folder for folder in self.upwards() if folder.has(*names)), None)

    def way_up_to(self, ancestor: "Folder") -> str:
        """Return the relative path of this folder or one above it, such as `./` or `../../`."""
        levels = [folder.path for folder in self.upwards()].index(ancestor.path)
        return "../" * levels or "./"

    def has(self, *names: str) -> bool:
        """Tell whether the folder has any of these files."""
        return any(self.path_of(name) in self._reading.file_set for name in names)

    def has_here_or_above(self, *names: str) -> bool:
        """Tell whether the folder, or one above it in the checkout, has any of these files."""
        return self.nearest_with(*names) is not None

    def files_under(self, subfolder: str = "") -> list[str]:
        """List the files at any depth in the folder or in one subfolder, by their paths from the folder."""
        files = self._reading.files
        top = self.path_of(subfolder).rstrip("/")
        if not top:
            return files
        start = bisect_left(files, f"{top}/")
        end = bisect_left(files, f"{top}0")  # "0" is the character after "/".
        own_length = len(self.path_of(""))
        return [path[own_length:] for path in files[start:end]]

    def names_ending(self, *endings: str) -> list[str]:
        """List the folder's own files that have one of these endings."""
        return [path for path in self.files_under() if path.endswith(endings) and "/" not in path]

    def read_text(self, name: str) -> str:
        """Return a file's text, with Unix line ends."""
        if not self.has(name):
            return ""
        root = self._reading.root
        path = self.path_of(name)
        self._reading.paths_read.add(path)
        with contextlib.suppress(OSError):  # Reading it says what is wrong.
            if os.path.getsize(f"{root}/{path}") > LARGE_FILE_BYTES:
                self.report(name, None, f"it is over {LARGE_FILE_BYTES >> 20} MB")
        text = decode(content_of(root, path))
        if line := merge_marker_line(text):
            self.report(name, line, "it has git's merge conflict markers")
            return ""
        return text

    def read_table(self, name: str) -> dict[str, Any]:
        """Parse a TOML file, or JSON with comments."""
        path = self.path_of(name)
        if path not in self._reading.tables:
            self._reading.tables[path] = self._parse_table(name)
        return self._reading.tables[path]

    def _parse_table(self, name: str) -> dict[str, Any]:
        text = self.read_text(name)
        if not text:
            return {}
        try:
            ((mistake, line, strict_json),) = pool.run("tables.table", (name, text), pool.CpuBudget())
            parsed = json.loads(strict_json)
        except (pool.ParseFailed, RecursionError) as failure:
            self.report(name, None, str(failure))
            return {}
        if mistake:
            self.report(name, line, f"it does not parse ({mistake})")
        return parsed if isinstance(parsed, dict) else {}

    def read_yaml(self, name: str) -> dict[str, Any]:
        """Parse a YAML file that holds a mapping."""
        path = self.path_of(name)
        if path not in self._reading.tables:
            self._reading.tables[path] = {}
            try:
                parsed = plain_yaml.parse(self.read_text(name), max_depth=_MAX_YAML_DEPTH)
                self._reading.tables[path] = table_at(parsed.value)
            except Unreadable:
                self.report(name, None, "it does not parse")
        return self._reading.tables[path]

    def read_xml(self, name: str) -> ElementTree.Element | None:
        """Parse an XML file, and return its root element."""
        text = self.read_text(name).strip()
        if not text:
            return None
        if "<!ENTITY" in text:  # A few can expand to gigabytes.
            self.report(name, None, "it declares XML entities")
            return None
        try:
            return ElementTree.fromstring(text)
        except ElementTree.ParseError as error:
            self.report(name, error.position[0], f"it does not parse ({error})")
            return None

    def read_dependencies(self, name: str) -> list[Use]:
        """List the packages that a manifest depends on."""
        path = self.path_of(name)
        if path not in self._reading.dependencies:
            # The checks guess at a manifest that does not parse, and a scan must not.
            text = self.read_text(name) if self._is_well_formed(name) else ""
            self._reading.dependencies[path] = manifests.dependencies_in(name, text) if text else []
        return self._reading.dependencies[path]

    def dependency_names(self, *manifest_names: str) -> set[str]:
        """Return the names, in lower case, of the packages that any of these manifests depends on."""
        return {use.name.lower() for name in manifest_names for use in self.read_dependencies(name)}

    def _is_well_formed(self, name: str) -> bool:
        if name.endswith((".json", ".toml")):
            return bool(self.read_table(name))
        if name.endswith(_XML_MANIFEST_ENDINGS):
            return self.read_xml(name) is not None
        return True

    def report(self, name: str, line: int | None, cause: str) -> None:
        """Note, once, why a file or subfolder was not scanned."""
        problem = Problem(self.path_of(name), line, f"{cause}, so it was not scanned.")
        if problem not in self._reading.problems:
            self._reading.problems.append(problem)

    def path_of(self, name: str) -> str:
        """Return the path from the checkout's root of a file or subfolder."""
        return f"{self.path}/{name}" if self.path else name
