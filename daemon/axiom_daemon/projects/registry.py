"""The projects where someone ran `axiomctl init`, wherever their folders have gone since.

The list is a file beside the lock, not a table: a hook must read it when there is no daemon. The file of identities
names the same projects, so either can be rebuilt from the other.
"""

import contextlib
import logging
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from axiom_client import repairs
from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_client.protocol.daemon import Registered
from axiom_daemon.projects import identities, sparse
from axiom_daemon.projects.identities import project_id
from axiom_daemon.records import decision, layout, writing
from axiom_daemon.records.memory import SOUL_NAMES
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.stamps import stamp_of
from axiom_shims.home import state_file
from axiom_shims.identity import Identity, after_move, find_nearby, former_path_of, is_gone, is_same_folder, marks_of
from axiom_shims.location import (
    REGISTRY,
    Location,
    cloud_project_among,
    find_project,
    find_repository,
    listed_projects,
    registered_projects,
    search_upwards,
)
from axiom_shims.spelling import real_path

__all__ = ["Move", "Registry", "project_id"]
_log = logging.getLogger(__name__)
_MOST_WORKTREES = 200


class Move(NamedTuple):
    """A project's folder, or one of its worktrees, that has a new path."""

    project_id: str
    old: str
    new: str


class Registry:
    """Any thread may use it. Looking up a folder records a move, if that is what it finds."""

    def __init__(self, database_path: str) -> None:
        self.paths = frozenset(registered_projects())
        self.on_move: list[Callable[[Move], None]] = []
        """Each is called on the thread that finds a move, before any other thread can learn of the new path."""
        self._database_path = database_path
        self._identities = identities.current()
        self._changing = threading.RLock()

    def locate(self, folder: str) -> Location | None:
        """Return the checkout that holds `folder`, if it is in a project."""
        location, passed = search_upwards(folder, self.paths)
        for candidate in passed:
            if self._follow_to(candidate):
                location = find_project(folder, self.paths)
                break
        if location is None and (cloud_project := cloud_project_among(passed)):
            with self._changing:
                paths = self.paths | {cloud_project}
                self._apply(None, paths, self._marked(paths, self._identities))
            location = find_project(folder, self.paths)
        if location is None or (not location.git_dir and not os.path.isdir(location.root)):
            return None
        if location.root != location.project:
            self._note_worktree(location)
        return location

    def locate_first(self, folders: Iterable[str]) -> Location | None:
        """Return the checkout that holds the first of the folders that is in a project, or was before it moved."""
        for folder in folders:
            location = self.locate(self.current_path(folder)) if folder else None
            if location:
                return location
        return None

    def current_path(self, folder: str) -> str:
        """Return where a folder is now, if it has gone with a project that moved, and otherwise `folder` itself."""
        if os.path.isdir(folder):
            return folder
        self.look_for_missing()
        for move in self.past_moves():
            moved = after_move(folder, move.old, move.new)
            if moved != folder:
                return moved
        return folder

    def past_moves(self) -> list[Move]:
        """Return a move from each path that a project has had to the path that it has."""
        moves = []
        for path, identity in self._identities.items():
            moves += [Move(identity.id, old, path) for old in identity.former_paths]
        return moves

    def require(self, folder: str) -> Location:
        """Return the checkout that holds `folder`. Raises AxiomError outside a project."""
        if location := self.locate_first([folder]):
            return location
        raise AxiomError(f"{folder} is not in an Axiom project. Run `axiomctl init` in the project first.")

    def missing(self) -> list[str]:
        """Return the projects whose folders are gone. Each may be on a drive that comes back."""
        return sorted(path for path in self.paths if not os.path.isdir(path))

    def look_for_missing(self) -> None:
        """Follow each project whose folder, or a folder above it, has been renamed."""
        for path in self.missing():
            identity = self._identities.get(path)
            found = find_nearby(path, identity) if identity else None
            if found:
                self._follow_to(found)

    def notice_if_moved(self, folder: str) -> str:
        """Return a notice for a folder that has records but is no project, if a project may have been expected there."""
        repository = find_repository(folder)
        root = repository.root if repository else folder
        if not os.path.exists(layout.path_of(root, layout.CONFIG)):
            return ""
        if missing := self.missing():
            return f"Axiom is off in this folder. If it replaces {missing[0]}, run `axiomctl init` here."
        for move in self.past_moves():
            if move.old == root:
                return f"Axiom is off in this folder, since its project has moved to {move.new}. Run `axiomctl init`."
        return ""

    def location_for(self, folder: str) -> Location:
        """Return the checkout that `init` in this folder would set up, whether or not it is a project yet."""
        folder = real_path(folder)
        known = self.locate(folder)
        repository = find_repository(folder)
        home = real_path(str(Path.home()))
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
            writing.write(root, {name: text for name, text in wanted.items() if name in absent})
            with self._changing:
                paths = self.paths | {location.project}
                self._save(paths, self._marked(paths, self._identities))
        return Registered(location, private or layout.is_private(root), changes)

    def unregister(self, leaving: frozenset[str], *, dry_run: bool) -> int:
        """Forget these projects, and return how many are left."""
        with self._changing:
            remaining = self.paths - leaving
            if not dry_run:
                self._save(remaining, self._marked(remaining, self._identities))
        return len(remaining)

    def refresh(self) -> None:
        """Bring the projects' marks up to date, and rebuild either file if it is damaged. Raises AxiomError."""
        before = self._identities
        # Outside the lock, which hooks take, since a project's drive may be slow.
        marked = self._marked(self.paths, before)
        with self._changing:
            if not self.paths or self._identities is not before:
                return
            if listed_projects() is None:
                repairs.note([REGISTRY])
            self._save(self.paths, marked)

    def _marked(self, paths: frozenset[str], known: dict[str, Identity]) -> dict[str, Identity]:
        """Return an identity for each of these projects, with the marks that its folder has now."""
        marked = {path: identity for path, identity in known.items() if path in paths}
        for path in sorted(paths):
            if is_gone(path):
                continue
            if path in marked:
                marked[path] = identities.marked_again(marked[path], path)
            else:
                marked[path] = identities.new_identity(path, self._database_path, marked.values())
        return marked

    def _follow_to(self, folder: str) -> bool:
        """Record that a project has moved to `folder`, if one has, and say whether `folder` is a project now."""
        if folder in self.paths:
            return True
        old = former_path_of(folder, self._identities) or self._former_path_by_records(folder)
        with self._changing:
            if old in self.paths and folder not in self.paths:
                self._move(old, folder)
        return folder in self.paths

    def _former_path_by_records(self, folder: str) -> str | None:
        """Recognise a project that moved before it was given an identity."""
        for path in self.paths - self._identities.keys():
            if is_gone(path) and identities.has_stored_files(folder, path, self._database_path):
                return path
        return None

    def _move(self, old: str, new: str) -> None:
        known = dict(self._identities)
        identity = known.pop(old, None) or identities.new_identity(old, self._database_path, known.values())
        known[new] = _moved(identity, old, new)
        paths = self.paths - {old} | {new}
        was_mistaken = identity.is_copy and is_same_folder(marks_of(new), identity.earlier_marks)
        if not was_mistaken and not is_gone(old) and _share_a_decision(old, new):  # A fresh clone has taken its place.
            paths |= {old}
        _log.info("The project %s has moved to %s", old, new)
        self._apply(Move(identity.id, old, new), paths, self._marked(paths, known))

    def _note_worktree(self, location: Location) -> None:
        """Note where a worktree is, and record a move if git made it somewhere else."""
        identity = self._identities.get(location.project)
        if identity is None or location.root in identity.worktrees:
            return
        stamp = stamp_of(f"{location.git_dir}/commondir")
        made_at = stamp[0] if stamp else 0
        with self._changing:
            identity = self._identities.get(location.project, identity)
            worktrees = identity.worktrees | {location.root: made_at}
            move = None
            for root, other_made_at in identity.worktrees.items():
                if other_made_at == made_at and is_gone(root):
                    move = Move(identity.id, root, location.root)
                    del worktrees[root]
            newest = dict(list(worktrees.items())[-_MOST_WORKTREES:])
            self._apply(move, self.paths, self._identities | {location.project: identity._replace(worktrees=newest)})

    def _apply(self, move: Move | None, paths: frozenset[str], known: dict[str, Identity]) -> None:
        """Take up a change that a lookup has found. It holds even if it cannot be saved, so that the guard goes on."""
        if move:
            for follow in self.on_move:
                try:
                    follow(move)
                except (AxiomError, OSError) as error:
                    _log.error("Something did not follow the move to %s: %s", move.new, error)
        with contextlib.suppress(AxiomError):  # `refresh` tries again.
            self._save(paths, known)
        self._identities = known
        self.paths = paths

    def _save(self, paths: frozenset[str], known: dict[str, Identity]) -> None:
        identities.save(known)
        if listed_projects() != sorted(paths):
            write_atomically(Path(state_file(REGISTRY)), msgspec.json.format(msgspec.json.encode(sorted(paths))))
        self._identities = known
        self.paths = paths


def _moved(identity: Identity, old: str, new: str) -> Identity:
    """Return the identity of a project that has been found at `new`."""
    marks = marks_of(new)
    former_paths = [path for path in identity.former_paths if path not in (old, new)]
    moved = identity._replace(marks=marks, former_paths=[old, *former_paths])
    if not identity.marks or is_same_folder(marks, identity.marks):
        return moved
    if is_same_folder(marks, identity.earlier_marks):
        return moved._replace(earlier_marks={}, is_copy=False)
    return moved._replace(earlier_marks=identity.marks, is_copy=True)


def _share_a_decision(one: str, other: str) -> bool:
    """Say whether two checkouts are of one project, by the random ids in their decisions' names, or by having none."""
    if not os.path.exists(layout.path_of(one, layout.CONFIG)):
        return False
    ours, theirs = (
        {path.name for path in Path(layout.path_of(root, decision.FOLDER)).glob("*.md")} for root in (one, other)
    )
    return not ours or not ours.isdisjoint(theirs)
