"""One checkout's record files, as last read."""

import os
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from axiom_client.protocol.decisions import Problem
from axiom_daemon.catalogue import project as catalogue_file
from axiom_daemon.projects import sparse
from axiom_daemon.projects.listing import list_files
from axiom_daemon.projects.record import FOLDERS, PinRecord, Record, is_record_name, parse
from axiom_daemon.projects.sources import CheckoutSources
from axiom_daemon.records import layout, pack
from axiom_daemon.records.ids import file_digest
from axiom_daemon.records.pack import Pin
from axiom_daemon.records.reading import Unreadable, is_inside
from axiom_daemon.secrets import redact
from axiom_daemon.stamps import stamp_of
from axiom_shims.location import Location

# The watcher can drop events silently, so a scan of every file is due once the last is older than this.
# A huge project waits longer, so that scanning takes at most a fiftieth of the time.
_SCAN_SECONDS = 1.0
_SCAN_SHARE = 50

# Given a file's name and digest, returns the record if some checkout has already parsed that file.
RecordFinder = Callable[[str, str], Record | None]


class FileChange(NamedTuple):
    """A file that was read, or found gone, and that the database has not been told of yet."""

    record: Record | None
    stamp: int = 0
    text: str = ""


class CheckoutFiles:
    """Used only under the lock of the project's `RecordReader`, but for `touched`, `is_watched` and `sources`."""

    def __init__(self, location: Location, known: Iterable[tuple[int, Record]], find_parsed: RecordFinder) -> None:
        self.location = location
        self.root = location.root
        self.records: dict[str, Record] = {}
        """By name under `.axiom/`. It is replaced on a change and never mutated, so snapshots share it."""
        self.stamps: dict[str, int] = {}
        self.sources = CheckoutSources()
        self.unsaved: dict[str, FileChange] = {}
        self.format_problem: Problem | None = None
        self.touched: set[str] = set()
        """The names that the watcher has reported. It adds to this from its own thread."""
        self.is_watched = False
        self._find_parsed = find_parsed
        self._problems: dict[str, Problem] = {}
        self._listing_problems: list[Problem] = []
        self._outline_paths = [
            layout.path_of(self.root, name) for name in (layout.CONFIG, catalogue_file.FILE, *FOLDERS)
        ]
        self._pack_folders: list[str] = []
        self._outline: list[object] = []
        self._scan_due_at = 0.0
        for stamp, record in known:
            self.records[record.name] = find_parsed(record.name, record.digest) or record
            self.stamps[record.name] = stamp

    @property
    def problems(self) -> list[Problem]:
        if self.format_problem:
            return [self.format_problem]
        return [self._problems[name] for name in sorted(self._problems)] + self._listing_problems

    @property
    def is_scan_due(self) -> bool:
        return time.monotonic() >= self._scan_due_at

    def has_outline_changed(self) -> bool:
        """Say whether a file has been created, deleted or renamed, by the timestamps of the record folders."""
        return self._read_outline() != self._outline

    def has_any_file_changed(self) -> bool:
        """Say whether a known file has been edited in place, which the folders' timestamps do not show."""
        return any(self._stamp_of(name) != stamp for name, stamp in self.stamps.items())

    def scan_soon(self) -> None:
        """Make the next read compare every file."""
        self._outline = []

    def scan(self) -> bool:
        """Compare every file with what was last read, read those that differ, and say whether anything changed."""
        began = time.monotonic()
        self.touched.clear()
        self._outline = self._read_outline()
        earlier_problem = self.format_problem
        self.format_problem = self.find_format_problem()
        if self.format_problem:
            return self.format_problem != earlier_problem
        listing = list_files(self.root)
        if listing.pack_folders != self._pack_folders:
            self._pack_folders = listing.pack_folders
            self.scan_soon()  # A file may have come between the listing and the first look at these folders.
        has_other_problems = listing.problems != self._listing_problems
        self._listing_problems = listing.problems
        on_disk = self._stamps_of([*sparse.left_out(self.root), *listing.names])
        names = {name for name, stamp in on_disk.items() if self.stamps.get(name) != stamp}
        # The records of a folder that cannot be listed stay in force.
        names.update(
            name for name in self.stamps.keys() - on_disk.keys() if not name.startswith(listing.closed_folders)
        )
        self._scan_due_at = began + max(_SCAN_SECONDS, (time.monotonic() - began) * _SCAN_SHARE)
        return self.read(names) or earlier_problem is not None or has_other_problems

    def read_touched(self) -> bool:
        """Read the files that the watcher reported, and say whether anything changed."""
        names = []
        while self.touched:
            names.append(self.touched.pop())
        if self.format_problem:
            return False
        return self.read(name for name in names if self._stamp_of(name) != self.stamps.get(name))

    def read_written(self, names: Iterable[str]) -> None:
        """Read files that the daemon has just written, sparing the next read a scan of all the others."""
        self._outline = self._read_outline()
        self.read(names)

    def read(self, names: Iterable[str]) -> bool:
        """Read these files, and say whether anything changed. One that is unreadable keeps its last good record."""
        earlier_problems = dict(self._problems)
        earlier_records = self.records
        waiting = set(filter(is_record_name, names))
        pin_names = {name for name in waiting if pack.split(name)[1] == pack.PIN}
        self._read_each(pin_names)
        for name in pin_names:  # Each of a pack's files is judged by its pin.
            waiting.update(self._names_in_pack(pack.pack_of(name)))
        self._read_each(waiting - pin_names)
        return self.records is not earlier_records or self._problems != earlier_problems

    def _read_each(self, names: Iterable[str]) -> None:
        changed: dict[str, Record | None] = {}
        for name in sorted(names):
            record = self._read_file(name)
            if record is not self.records.get(name):
                changed[name] = record
        if changed:
            self.records = with_changes(self.records, changed)

    def _pin_of(self, pack_name: str) -> Pin | None:
        record = self.records.get(pack.name_in(pack_name, pack.PIN))
        return record.pin if isinstance(record, PinRecord) else None

    def _names_in_pack(self, pack_name: str) -> list[str]:
        """List the files that a pack has had on disk, and those that its pin says it should have."""
        names = [name for name in self.stamps if name.startswith(pack.name_in(pack_name))]
        if pin := self._pin_of(pack_name):
            names += [pack.name_in(pack_name, inner_name) for inner_name in pin.digests]
        return [name for name in names if is_record_name(name) and "/../" not in name]

    def forget_all(self) -> None:
        """Note that every file is gone, because the checkout is."""
        self.unsaved = dict.fromkeys(self.stamps.keys() | self.unsaved.keys(), FileChange(None))

    def _read_file(self, name: str) -> Record | None:
        """Return the record that stands for a file, or None if there is none."""
        self._problems.pop(name, None)
        earlier = self.records.get(name)
        stamp = self._stamp_of(name)
        try:
            if not sparse.exists(self.root, name):
                self._check_against_pin(name, None)
                if self.stamps.pop(name, None) is not None:
                    self.unsaved[name] = FileChange(None)
                return None
            text = sparse.read_text(self.root, name)
            digest = file_digest(name, text)
            self._check_against_pin(name, digest)
            record = self._find_parsed(name, digest) or parse(name, text, digest)
        except Unreadable as error:
            message = f"{error} Its last good version stays in force." if earlier else str(error)
            self._problems[name] = Problem(layout.shown(name), error.line, redact(message))
            self.stamps[name] = stamp
            return earlier
        if stamp != self.stamps.get(name) or record is not earlier:
            self.unsaved[name] = FileChange(record, stamp, text)
        self.stamps[name] = stamp
        return record

    def _check_against_pin(self, name: str, digest: str | None) -> None:
        """Raise Unreadable for a pack's file that has been edited, added or deleted by hand."""
        pack_name, inner_name = pack.split(name)
        if pack_name and inner_name != pack.PIN:
            pack.check_unedited(self._pin_of(pack_name), name, digest)

    def _stamp_of(self, name: str) -> int:
        return sparse.stamp(self.root, name) or 0

    def _read_outline(self) -> list[object]:
        stamps = [stamp_of(path) for path in self._outline_paths]
        stamps += [stamp_of(layout.path_of(self.root, name)) for name in self._pack_folders]
        return [*stamps, sparse.left_out(self.root)]

    def _stamps_of(self, names: list[str]) -> dict[str, int]:
        """Return the stamp of each of these files that is a record's, by name."""
        return {name: self._stamp_of(name) for name in names if name in self.stamps or is_record_name(name)}

    def find_format_problem(self) -> Problem | None:
        """Return what keeps the whole of `.axiom/` from being read, if anything does."""
        for folder in FOLDERS:
            if not is_inside(self.root, os.path.realpath(layout.path_of(self.root, folder))):
                message = "a symbolic link leads out of the checkout. Replace it with a folder."
                return Problem(layout.shown(folder), None, message)
        try:
            layout.check_config(sparse.text_or_nothing(self.root, layout.CONFIG))
        except Unreadable as error:
            message = f"{error} Until then the last good records stay in force, and none is read or written."
            return Problem(layout.shown(layout.CONFIG), error.line, redact(message))
        return None


def with_changes(records: dict[str, Record], changes: dict[str, Record | None]) -> dict[str, Record]:
    """Return a copy of `records` with these replaced or added, and those that are None removed."""
    changed = dict(records)
    for name, record in changes.items():
        if record is None:
            changed.pop(name, None)
        else:
            changed[name] = record
    return changed
