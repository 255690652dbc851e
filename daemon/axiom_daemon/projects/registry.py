"""The projects where someone ran `axiomctl init`.

The list is a file beside the lock, not a table: a hook must read it when there is no daemon.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_client.protocol.daemon import Registered
from axiom_daemon.projects import sparse
from axiom_daemon.records import ids, layout
from axiom_daemon.records.memory import SOUL_NAMES
from axiom_daemon.records.reading import Unreadable
from axiom_shims.home import state_file
from axiom_shims.location import REGISTRY, Location, find_project, find_repository, registered_projects


def project_id(path: str) -> str:
    """Return the id under which this machine's database knows the project at `path`."""
    return ids.derived_id(path)


class Registry:
    """Changed only on the store's thread. `paths` is replaced whole, so any thread may look up a folder."""

    def __init__(self) -> None:
        self.paths = frozenset(registered_projects())

    def locate(self, folder: str) -> Location | None:
        """Return the checkout that holds `folder`, if it is in a project."""
        return find_project(folder, self.paths)

    def locate_first(self, folders: Iterable[str]) -> Location | None:
        """Return the checkout that holds the first of the folders that is in a project."""
        for folder in folders:
            location = self.locate(folder) if folder else None
            if location:
                return location
        return None

    def require(self, folder: str) -> Location:
        """Return the checkout that holds `folder`. Raises AxiomError outside a project."""
        if location := self.locate(folder):
            return location
        raise AxiomError(f"{folder} is not in an Axiom project. Run `axiomctl init` in the project first.")

    def missing(self) -> list[str]:
        """Return the projects whose folders are gone. Each may be on a drive that comes back."""
        return sorted(path for path in self.paths if not os.path.isdir(path))

    def notice_if_moved(self, folder: str) -> str:
        """Return a notice for a folder that has records but is no project, while some project's folder is gone."""
        repository = find_repository(folder)
        root = repository.root if repository else folder
        if not os.path.exists(layout.path_of(root, layout.CONFIG)):
            return ""
        if missing := self.missing():
            return f"Axiom is off in this folder. If it was moved from {missing[0]}, run `axiomctl init` here."
        return ""

    def location_for(self, folder: str) -> Location:
        """Return the checkout that `init` in this folder would set up, whether or not it is a project yet."""
        folder = os.path.realpath(folder)
        known = self.locate(folder)
        repository = find_repository(folder)
        home = os.path.realpath(Path.home())
        # A repository at the home directory holds dotfiles, not the folders that happen to lie under it.
        if repository and repository.root == home and folder != home:
            repository = None
        if known and (not repository or len(known.root) >= len(repository.root)):
            return known
        return repository or Location(folder, folder)

    def register(self, folder: str, *, private: bool, dry_run: bool) -> Registered:
        """Make a project of the repository that holds `folder`, or of the folder itself."""
        location = self.location_for(folder)
        root = location.root
        try:
            layout.check_config(sparse.text_or_nothing(root, layout.CONFIG))
        except Unreadable as error:
            raise AxiomError(f"{layout.path_of(root, layout.CONFIG)}: {error}") from error

        wanted = {layout.CONFIG: layout.NEW_CONFIG}
        if private:
            wanted[layout.IGNORE] = layout.IGNORE_ALL
        absent = [name for name in (*wanted, *SOUL_NAMES) if not sparse.exists(root, name)]
        changes = [f"Create {layout.path_of(root, name)}" for name in absent]
        if location.project not in self.paths:
            changes.append(f"Register {root} as a project")
        if not dry_run:
            # The scan that follows writes the soul.
            layout.write(root, {name: text for name, text in wanted.items() if name in absent})
            self._save(self.paths | {location.project})
        return Registered(location, private or layout.is_private(root), changes)

    def unregister(self, leaving: frozenset[str], *, dry_run: bool) -> int:
        """Forget these projects, and return how many are left."""
        remaining = self.paths - leaving
        if not dry_run:
            self._save(remaining)
        return len(remaining)

    def _save(self, paths: frozenset[str]) -> None:
        if paths != self.paths:
            write_atomically(Path(state_file(REGISTRY)), msgspec.json.format(msgspec.json.encode(sorted(paths))))
            self.paths = paths
