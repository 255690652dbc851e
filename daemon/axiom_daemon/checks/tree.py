"""Checking all of a checkout's files."""

import math
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import attrgetter

from msgspec.structs import replace

from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.exchange import Progress
from axiom_client.text import counted
from axiom_daemon.checks import changes, content, disk, engine, listing, scanning
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import ForbiddenPath
from axiom_daemon.checks.content import Reading
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.kept_readings import KeptReadings
from axiom_daemon.checks.kinds import file_name
from axiom_daemon.checks.parser import pool
from axiom_daemon.checks.parser.pool import ParseFailed
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.git import stored
from axiom_daemon.git.blobs import Blobs
from axiom_daemon.records.reading import decode, printable_path
from axiom_shims.location import Location

_FILES_A_TASK = 50
_ReadFile = Callable[[], bytes]


def check_tree(check_set: CheckSet, location: Location, seconds: float | None = None) -> CheckResult:
    """Check every file of the checkout, or as many as `seconds` allow, and sort the findings by path. Raises GitError."""
    found = combine(scan(check_set, location, seconds))
    found.breaches.sort(key=attrgetter("path"))
    found.unchecked.sort(key=attrgetter("path"))
    return found


def scan(
    check_set: CheckSet,
    location: Location,
    seconds: float | None = None,
    *,
    keeps_readings: bool = False,
    report: Callable[[Progress], None] = lambda progress: None,
) -> Iterator[CheckResult]:
    """Yield what `check_tree` finds, a few files at a time and in no order.

    Python seldom gives back what many small objects took at once, so the daemon sums these up as they come.
    With `keeps_readings`, a later scan reads only the files that have changed since, and the rest for new checks alone.
    """
    if not check_set.checks:
        return
    # A copy, so that what its matchers cache from so much code is freed with it.
    check_set = CheckSet(check_set.checks, check_set.choices)
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    # Git walks the checkout while the kept readings are compared.
    with ThreadPoolExecutor(max_workers=2) as git_threads:
        listed = git_threads.submit(listing.names_on_disk, location)
        in_uncommitted = git_threads.submit(_check_uncommitted, check_set, location)
        kept = KeptReadings(check_set, location.root) if keeps_readings else None
        yield from _TreeScan(check_set, location, deadline, kept).check_files(listed.result(), report)
    if kept:
        kept.save()
    yield in_uncommitted.result()


def _check_uncommitted(check_set: CheckSet, location: Location) -> CheckResult:
    """Find what only a change shows: a forbidden path that is written, or a protected line that is taken away."""
    checks = [check for check, _ in check_set.of_kind(ForbiddenPath)]
    for check, condition in check_set.protected_patterns:
        checks.append(replace(check, condition=replace(condition, never=(), must=())))
    if not checks or not location.git_dir:
        return CheckResult([], [])
    return engine.check(CheckSet(checks), changes.since(location.root), Context(location.root))


class _TreeScan:
    def __init__(self, check_set: CheckSet, location: Location, deadline: float, kept: KeptReadings | None) -> None:
        self._check_set = check_set
        self._location = location
        self._deadline = deadline
        self._kept = kept
        self._context = Context(location.root)

    def check_files(self, all_names: list[str], report: Callable[[Progress], None]) -> Iterator[CheckResult]:
        names = [name for name in all_names if scanning.is_scanned(self._check_set, printable_path(name))]
        left_out = _left_out(self._location, names)
        to_read = []
        for some_names in _in_tasks(names):
            unchanged = CheckResult([], [])
            for name in some_names:
                reading = self._kept.reading_if_whole(name) if self._kept else None
                if reading is not None:
                    self._check_file(name, self._reader_of(name), unchanged, reading)
                elif name not in left_out:
                    to_read.append(name)
            yield unchanged
        # Threads would only take turns at the files above. Each of these mostly waits for a parser process of its own.
        tasks = _in_tasks(to_read)
        with ThreadPoolExecutor(pool.PARALLEL_JOBS, "tree-scan") as threads:
            for done, result in enumerate(threads.map(self._check_on_disk, tasks), start=1):
                report(Progress("Reading the code", done, len(tasks)))
                yield result
        yield self._check_left_out(left_out)

    def _reader_of(self, name: str) -> _ReadFile:
        return partial(disk.read_to_check, self._location.root, name)

    def _check_on_disk(self, names: list[str]) -> CheckResult:
        return self._read_and_check({name: self._reader_of(name) for name in names}, self._kept)

    def _check_left_out(self, blob_ids: dict[str, str]) -> CheckResult:
        root = self._location.root
        if blob_ids and stored.is_partial_clone(root):
            message = f"this partial clone's sparse checkout leaves {counted(len(blob_ids), 'file')} unchecked."
            return CheckResult([], [Problem(min(blob_ids), None, message)])
        blobs = Blobs(root, list(blob_ids.values()), disk.MAX_BYTES)
        return self._read_and_check({name: partial(blobs.read, blob_id) for name, blob_id in blob_ids.items()}, None)

    def _read_and_check(self, readers: dict[str, _ReadFile], kept: KeptReadings | None) -> CheckResult:
        """Check files, given by name with what reads each, until the deadline."""
        found = CheckResult([], [])
        for name, read_file in readers.items():
            if time.monotonic() > self._deadline:
                return found._replace(is_complete=False)
            self._check_file(name, read_file, found, kept=kept)
        return found

    def _check_file(
        self,
        name: str,
        read_file: _ReadFile,
        found: CheckResult,
        reading: Reading | None = None,
        kept: KeptReadings | None = None,
    ) -> None:
        """Add what is wrong with a file to `found`. Its content is read only if no `reading` is given."""
        check_set = self._check_set
        path = printable_path(name)
        try:
            if reading is None:
                reading = self._read(name, read_file, kept)
            if any(reading):
                in_content = content.breaches_in(check_set, path, reading, self._context)
                found.breaches.extend(dict.fromkeys(in_content.breaches))
                found.unchecked.extend(content.unchecked(check_set, path, in_content.failure))
            found.breaches.extend(file_name.find(check_set, path, lambda: decode(read_file()), self._context))
        except OSError as error:
            found.unchecked.extend(content.unreadable(check_set, path, error).unchecked)
        except ParseFailed as error:
            found.unchecked.extend(content.unchecked(check_set, path, str(error)))

    def _read(self, name: str, read_file: _ReadFile, kept: KeptReadings | None) -> Reading:
        path = printable_path(name)
        if not content.is_checked(self._check_set, path):
            return content.NOTHING

        def read_for(checks: CheckSet) -> Reading:
            return content.read(checks, path, read_file(), self._context)

        return kept.read(name, read_for, self._context) if kept else read_for(self._check_set)


def _in_tasks(names: list[str]) -> list[list[str]]:
    return [names[start : start + _FILES_A_TASK] for start in range(0, len(names), _FILES_A_TASK)]


def _left_out(location: Location, names: list[str]) -> dict[str, str]:
    """Return the id of the content of each of the files that a sparse checkout keeps off the disk."""
    if not stored.may_leave_files_out(location.git_dir):
        return {}
    entries = stored.left_out(location.root, ".")
    absent = (name for name in names if name in entries and not os.path.lexists(f"{location.root}/{name}"))
    return {name: entries[name].blob for name in absent if not entries[name].is_link}
