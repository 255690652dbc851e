"""Reading a project's record files into a snapshot. This is the only way in, whoever wrote the file."""

import contextlib
import os
import threading
import time
from collections import deque
from collections.abc import Collection, Iterable, Mapping

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Problem
from axiom_daemon.catalogue import project as catalogue_file
from axiom_daemon.git.errors import GitError
from axiom_daemon.projects import pack_folders, sources, sparse
from axiom_daemon.projects.agent_edits import AgentEdits, AgentEditsFile
from axiom_daemon.projects.files import CheckoutFiles, FileChange, with_changes
from axiom_daemon.projects.git_cache import GitCache
from axiom_daemon.projects.record import CatalogueRecord, DecisionRecord, Record, is_record_name
from axiom_daemon.projects.registry import project_id
from axiom_daemon.projects.snapshot import CheckoutRecords, Snapshot, build_views
from axiom_daemon.projects.stances import Stances
from axiom_daemon.records import layout, pack, writing
from axiom_shims.location import Location, find_project

# Enough to cover the longest command that an agent runs.
_PERMITTED_WRITES_KEPT = 1000

# By root and then by name, the files that the database has not been told of.
Unsaved = dict[str, dict[str, FileChange]]


class RecordReader:
    """One project's files. It uses no database, and any thread may use it.

    A thread that waits for its lock waits only for another to read this project's files, which it needs read anyway.
    """

    def __init__(self, path: str, edits: AgentEditsFile | None) -> None:
        self.path = path
        self.id = project_id(path)
        self.edits = edits
        self.git = GitCache()
        self._lock = threading.Lock()
        self._checkouts: dict[str, CheckoutFiles] = {}
        self._removed: list[CheckoutFiles] = []
        self._permitted: deque[tuple[float, tuple[str, ...]]] = deque(maxlen=_PERMITTED_WRITES_KEPT)
        self._committed_in_main: frozenset[str] = frozenset()
        self._applied_edits = AgentEdits()
        self._applied_sources: dict[str, sources.Changes] = {}
        self._is_outdated = True
        self.snapshot = Snapshot(self.id, 0, {}, {}, Stances(), {})
        """The records as last read."""

    def add_checkout(self, location: Location, known: Iterable[tuple[int, Record]] = ()) -> None:
        """Follow a checkout. `known` gives the stamp and record of each file that it had when it was last read."""
        with self._lock:
            files = self._checkouts.get(location.root)
            if files is None:
                self._checkouts[location.root] = CheckoutFiles(location, known, self._find_parsed)
                self._is_outdated = True
            elif files.location != location:  # As after `git init` in a plain folder.
                files.location = location
                self._is_outdated = True

    def locate(self, root: str) -> Location | None:
        """Return the checkout at `root`, if there is one of this project's."""
        if not os.path.isdir(root):
            return None
        location = find_project(root, (self.path,))
        if location and location.root == root:
            return location
        return None

    def checkout_files(self) -> list[CheckoutFiles]:
        return list(self._checkouts.values())

    def read(self, *, compare_up_to: float = 0, scan_if_due: bool = False) -> Snapshot:
        """Read what has changed on disk, and return the records as they now are. It may run git.

        A file that was created, deleted or renamed is always found. An edit in place is found if the watcher has
        reported it, if the checkout has at most `compare_up_to` files, or by a scan.
        """
        committed = self._read_committed_in_main()
        for files in self.checkout_files():
            sparse.refresh(files.location)
        with self._lock:
            for files in list(self._checkouts.values()):
                if self._read_checkout(files, compare_up_to, scan_if_due):
                    self._is_outdated = True
        for files in self.checkout_files():
            is_thorough = scan_if_due or len(files.stamps) <= compare_up_to
            files.sources.refresh(files.location, files.records, is_thorough=is_thorough, may_list=scan_if_due)
        with self._lock:
            if committed is not self._committed_in_main and committed != self._committed_in_main:
                self._is_outdated = True
            self._committed_in_main = committed
            if (
                self._is_outdated
                or self._read_edits() is not self._applied_edits
                or self._has_a_source_changed()
                or self._has_applied_a_lapsed_refusal()
            ):
                self._publish()
            return self.snapshot

    def compare_at_next_read(self, root: str, names: Iterable[str], *, if_more_than: int) -> None:
        """In a checkout with too many files to compare them all, make the next read compare these."""
        files = self._checkouts.get(root)
        if files and len(files.stamps) > if_more_than:
            files.touched.update(names)

    def write(self, root: str, texts: dict[str, str]) -> None:
        """Write files under `.axiom/`, by name, and read them as any others. Raises AxiomError."""
        files = self._files_to_change(root)
        is_up_to_date = not files.has_outline_changed()
        self.note_permitted(texts)
        writing.write(root, texts, main_root=self.path)
        self.note_permitted(texts)  # Again, for a call that began while a large batch was being written.
        with self._lock:
            files.read_written(texts)
            if not is_up_to_date:
                files.scan_soon()
            self._publish()

    def delete(self, root: str, names: Collection[str]) -> None:
        """Delete files under `.axiom/`. Raises AxiomError."""
        files = self._files_to_change(root)
        for name in names:
            pack.refuse_change(name)
            if name not in files.records:
                raise AxiomError(f"{layout.shown(name)} is not in this checkout. Remove it in the one that has it.")
        self.note_permitted(names)
        for name in names:
            writing.delete(root, name)
        with self._lock:
            files.read(names)
            self._publish()

    def replace_pack(self, root: str, name: str, texts: Mapping[str, str] | None) -> None:
        """Make these, by their names in the pack, all of a pack's files; or with None remove it. Raises AxiomError."""
        files = self._files_to_change(root)
        names = [known for known in tuple(files.stamps) if pack.pack_of(known) == name]
        names += [pack.name_in(name, inner_name) for inner_name in texts or ()]
        self.note_permitted(names)
        pack_folders.recover(root)
        try:
            if texts is not None:
                pack_folders.stage(root, texts, main_root=self.path)
            self.note_permitted(names)
            with self._lock:  # So that no snapshot is made between the two renames.
                if texts is None:
                    pack_folders.swap_out(root, name)
                else:
                    pack_folders.swap_in(root, name)
                files.scan()
                self._publish()
        finally:
            pack_folders.recover(root)

    def _files_to_change(self, root: str) -> CheckoutFiles:
        files = self._checkouts.get(root)
        if files is None:
            raise AxiomError(f"The checkout {root} is gone.")
        if files.format_problem:
            raise AxiomError(str(files.format_problem))
        return files

    def note_permitted(self, names: Collection[str]) -> None:
        """Note that these files are being written by the daemon, or by a call that the guard has passed."""
        self._permitted.append((time.time(), tuple(names)))

    def permitted_since(self, moment: float) -> set[str]:
        """Return the names given to `note_permitted` since a time."""
        permitted: set[str] = set()
        for noted_at, names in self._permitted.copy():
            if noted_at >= moment:
                permitted.update(names)
        return permitted

    def stamp_of(self, root: str, name: str) -> int | None:
        """Return the stamp that a file had when it was last read, or None if there was no such file."""
        files = self._checkouts.get(root)
        return files.stamps.get(name) if files else None

    def unsaved(self) -> tuple[Snapshot, Unsaved]:
        """Return the last snapshot, and the changes that lead up to it which are not in the database yet."""
        with self._lock:
            changes: Unsaved = {}
            for files in (*self._removed, *self._checkouts.values()):
                if files.unsaved:
                    changes.setdefault(files.root, {}).update(files.unsaved)
            return self.snapshot, changes

    def mark_saved(self, saved: Unsaved) -> None:
        """Forget changes that `unsaved` returned. A file that has changed again since stays unsaved."""
        with self._lock:
            for files in (*self._removed, *self._checkouts.values()):
                done = saved.get(files.root, {})
                files.unsaved = {name: change for name, change in files.unsaved.items() if done.get(name) is not change}
            self._removed = [files for files in self._removed if files.root not in saved and files.unsaved]

    def _read_committed_in_main(self) -> frozenset[str]:
        """Return the records that the main checkout has committed, if any worktree needs to know."""
        main = self._checkouts.get(self.path)
        if main and len(self._checkouts) > 1:
            with contextlib.suppress(GitError):  # The last answer will do.
                return self.git.committed(main.location)
        return self._committed_in_main

    def _read_checkout(self, files: CheckoutFiles, compare_up_to: float, scan_if_due: bool) -> bool:
        """Read what has changed in one checkout, and say whether anything has."""
        if not _needs_scan(files, compare_up_to, scan_if_due):
            return bool(files.touched) and files.read_touched()
        if self.locate(files.root):
            return files.scan()
        files.forget_all()
        self._removed.append(self._checkouts.pop(files.root))
        self.git.forget(files.root)
        return True

    def _find_parsed(self, name: str, digest: str) -> Record | None:
        """Return the same file's record if it is in memory, so that ten worktrees cost little more than one."""
        for files in self._checkouts.values():
            record = files.records.get(name)
            if record and record.digest == digest:
                return record
        return None

    def _read_edits(self) -> AgentEdits:
        return self.edits.read() if self.edits else self._applied_edits

    def _has_a_source_changed(self) -> bool:
        return any(
            files.sources.changes is not self._applied_sources.get(root) for root, files in self._checkouts.items()
        )

    def _has_applied_a_lapsed_refusal(self) -> bool:
        """Say whether a refused file has been saved again, which changes no record if its text is the same."""
        for checkout in self.snapshot.checkouts.values():
            if any(self.stamp_of(refusal.root, refusal.name) != refusal.stamp for refusal in checkout.refusals):
                return True
        return False

    def _publish(self) -> None:
        # A move between disks deletes the files before it can be recognised, and their refusals must follow it.
        self.drop_lapsed_refusals(of_deleted_files=False)
        edits = self._read_edits()
        self._applied_sources = {root: files.sources.changes for root, files in self._checkouts.items()}
        checkouts = {
            root: _records_of(files, self._applied_sources[root], edits) for root, files in self._checkouts.items()
        }
        views = build_views(checkouts, self.path, self._committed_in_main)
        stances = self._stances_for(checkouts.get(self.path))
        self.snapshot = Snapshot(self.id, self.snapshot.version + 1, checkouts, views, stances, edits.authors)
        self._applied_edits = edits
        self._is_outdated = False

    def drop_lapsed_refusals(self, *, of_deleted_files: bool) -> None:
        """Forget the refusals of files that have changed again, so that a later deletion by a person counts."""
        lapsed = set()
        for code, refusal in self._read_edits().refusals.items():
            if refusal.root not in self._checkouts or not is_record_name(refusal.name):
                continue
            stamp = self.stamp_of(refusal.root, refusal.name)
            has_changed = stamp != refusal.stamp and (stamp is not None or of_deleted_files)
            if has_changed or (refusal.source and _is_stated_again(self._checkouts[refusal.root], refusal.name)):
                lapsed.add(code)
        if lapsed and self.edits:
            with contextlib.suppress(AxiomError):  # They are not applied, whether or not they can be forgotten.
                self.edits.drop_refusals(lapsed)

    def _stances_for(self, main: CheckoutRecords | None) -> Stances:
        """Return the stances under the main checkout's catalogue, which counts for all so that they can be compared."""
        record = main.in_force.get(catalogue_file.FILE) if main else None
        additions = record.text if isinstance(record, CatalogueRecord) else ""
        if additions == self.snapshot.stances.additions:
            return self.snapshot.stances
        return Stances(additions)


def reader_of_checkout_alone(location: Location, known: Iterable[tuple[int, Record]] = ()) -> RecordReader:
    """Return a reader that sees a checkout as a fresh clone would: no other worktree, and no earlier version of a file."""
    reader = RecordReader(location.root, edits=None)
    reader.add_checkout(location._replace(project=location.root), known)
    return reader


def _needs_scan(files: CheckoutFiles, compare_up_to: float, scan_if_due: bool) -> bool:
    if files.has_outline_changed():
        return True
    if files.is_scan_due and (scan_if_due or not files.is_watched):
        return True
    return len(files.stamps) <= compare_up_to and files.has_any_file_changed()


def _is_stated_again(files: CheckoutFiles, name: str) -> bool:
    """Say whether the rule that a decision is linked to is back in a file."""
    record = files.records.get(name)
    link = record.decision.stated_in if isinstance(record, DecisionRecord) else None
    if link is None or not files.sources.has_followed(link):
        return False
    change = files.sources.changes.get(link)
    return change is None or change.state in ("moved", "reworded")


def _records_of(files: CheckoutFiles, source_changes: sources.Changes, edits: AgentEdits) -> CheckoutRecords:
    """Return a checkout's records, with the earlier one in force wherever an agent's change is refused."""
    refusals = [
        refusal
        for refusal in edits.refusals.values()
        if refusal.root == files.root
        and is_record_name(refusal.name)
        and files.stamps.get(refusal.name) == refusal.stamp
    ]
    on_disk = sources.with_source_changes(files.records, source_changes) if source_changes else files.records
    in_force = on_disk
    if refusals:
        in_force = with_changes(in_force, {refusal.name: refusal.earlier_record() for refusal in refusals})
    problems = files.problems + [Problem(refusal.file, None, refusal.message) for refusal in refusals]
    return CheckoutRecords(files.location, on_disk, in_force, refusals, problems, files.format_problem)
