"""The rules that this user has switched off. They are in the user's own configuration, out of a repository's reach."""

from pathlib import Path

import msgspec

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_daemon.stamps import Stamp, stamp_of

_RulesByProject = dict[str, frozenset[str]]


class DisabledRules:
    """The file `rules-off.json`, which is read again whenever it changes."""

    def __init__(self, folder: str) -> None:
        self._path = Path(folder, "rules-off.json")
        self._stamp: Stamp | None = None
        self._rules: _RulesByProject = {}
        self.problem = ""
        """Why the file could not be read. Its last good content applies meanwhile."""

    def in_project(self, project: str) -> frozenset[str]:
        """Return the ids of the rules that are switched off in a project."""
        self._refresh()
        return self._rules.get(project, frozenset())

    def set_for_project(self, project: str, rules: frozenset[str]) -> None:
        """Make `rules` the ones that are switched off in a project. Raises AxiomError if the file cannot be read."""
        self._refresh()
        if self.problem:
            raise AxiomError(self.problem)
        rules_by_project = self._rules | {project: rules}
        table = {path: sorted(ids) for path, ids in rules_by_project.items() if ids}
        content = msgspec.json.format(msgspec.json.encode(table)) + b"\n"
        write_atomically(self._path.resolve(), content, mode=0o600)

    def _refresh(self) -> None:
        stamp = stamp_of(self._path)
        if stamp == self._stamp:
            return
        try:
            self._rules = msgspec.json.decode(self._path.read_bytes(), type=_RulesByProject) if stamp else {}
            self.problem = ""
        except (OSError, ValueError) as error:
            self.problem = f"{self._path}: {error}. Mend or delete it."
        # Last, so that another thread never sees the new stamp with the old rules.
        self._stamp = stamp
