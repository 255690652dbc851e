"""The rules that this user has switched off, by project. It is in their own configuration, out of a repository's reach."""

from pathlib import Path

import msgspec

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_daemon.records.reading import Stamp, stamp_of


class Loosening:
    def __init__(self, folder: str) -> None:
        self._path = Path(folder, "rules-off.json")
        self._loaded: tuple[Stamp | None, dict[str, frozenset[str]]] = None, {}
        self.problem = ""

    def _all(self) -> dict[str, frozenset[str]]:
        if (stamp := stamp_of(self._path)) != self._loaded[0]:
            try:
                off = msgspec.json.decode(self._path.read_bytes(), type=dict[str, frozenset[str]]) if stamp else {}
                self._loaded, self.problem = (stamp, off), ""
            except (OSError, ValueError) as error:
                self._loaded, self.problem = (stamp, self._loaded[1]), f"{self._path}: {error}. Mend or delete it."
        return self._loaded[1]

    def off(self, project: str) -> frozenset[str]:
        return self._all().get(project, frozenset())

    def set_off(self, project: str, rules: frozenset[str]) -> None:
        table = {path: sorted(each) for path, each in (self._all() | {project: rules}).items() if each}
        if self.problem:
            raise AxiomError(self.problem)
        write_atomically(self._path.resolve(), msgspec.json.format(msgspec.json.encode(table)) + b"\n", mode=0o600)
