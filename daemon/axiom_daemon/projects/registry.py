"""The projects where someone ran `axiomctl init`.

The list is a file beside the lock, not a table: a hook must read it when there is no daemon.
"""

import os
from pathlib import Path

import msgspec

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_client.protocol.daemon import Registered
from axiom_daemon.records import layout
from axiom_daemon.records.memory import SOUL_NAMES
from axiom_daemon.records.reading import Unreadable
from axiom_shims.home import state_file
from axiom_shims.location import REGISTRY, Location, find_project, find_repository, registered_projects


class Registry:
    def __init__(self) -> None:
        self.paths = frozenset(registered_projects())

    def missing(self) -> list[str]:
        return sorted(path for path in self.paths if not os.path.isdir(path))

    def moved_here(self, folder: str) -> str:
        """A notice for a folder that has records but is no project, while a project's folder is gone."""
        root = (find_repository(folder) or Location(folder, folder)).root
        if os.path.exists(layout.path_of(root, layout.CONFIG)) and (gone := self.missing()):
            return f"Axiom is off in this folder. If it was moved from {gone[0]}, run `axiomctl init` here."
        return ""

    def locate(self, folder: str) -> Location | None:
        return find_project(folder, self.paths)

    def require(self, folder: str) -> Location:
        if location := self.locate(folder):
            return location
        raise AxiomError(f"{folder} is not in an Axiom project. Run `axiomctl init` in the project first.")

    def register(self, folder: str, *, private: bool, dry_run: bool) -> Registered:
        """Make a project of the repository that holds `folder`, or of the folder itself."""
        location = self.location_for(folder)
        try:
            layout.check_format(location.root)
        except Unreadable as error:
            raise AxiomError(f"{layout.path_of(location.root, layout.CONFIG)}: {error}") from error
        wanted = {layout.CONFIG: layout.NEW_CONFIG} | ({layout.IGNORE: layout.IGNORE_ALL} if private else {})
        missing = {
            name: text for name, text in wanted.items() if not os.path.lexists(layout.path_of(location.root, name))
        }
        soul = [name for name in SOUL_NAMES if not os.path.lexists(layout.path_of(location.root, name))]
        changes = [f"Create {layout.path_of(location.root, name)}" for name in (*missing, *soul)]
        if location.project not in self.paths:
            changes.append(f"Register {location.root} as a project")
        if not dry_run:
            layout.write(location.root, missing)
            self._save(self.paths | {location.project})
        return Registered(location, private or layout.is_private(location.root), changes)

    def unregister(self, leaving: frozenset[str], *, dry_run: bool) -> int:
        """Forget these projects. One whose folder is gone may be on a drive that comes back. Returns how many are left."""
        remaining = self.paths - leaving
        if not dry_run:
            self._save(remaining)
        return len(remaining)

    def location_for(self, folder: str) -> Location:
        folder = os.path.realpath(folder)
        known, repository = self.locate(folder), find_repository(folder)
        # A repository at the home directory holds dotfiles, not the folders that happen to lie under it.
        if repository and repository.root == os.path.realpath(Path.home()) != folder:
            repository = None
        if known and (not repository or len(known.root) >= len(repository.root)):
            return known
        return repository or Location(folder, folder)

    def _save(self, paths: frozenset[str]) -> None:
        if paths != self.paths:
            write_atomically(Path(state_file(REGISTRY)), msgspec.json.format(msgspec.json.encode(sorted(paths))))
            self.paths = paths
