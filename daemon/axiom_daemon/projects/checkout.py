"""One checkout's records, kept in step with its files. This is the only way in."""

import hashlib
import os
import time
from collections.abc import Callable, Iterable, Mapping

from axiom_client.protocol.decisions import Problem
from axiom_daemon.actor import DAEMON
from axiom_daemon.git import run as git
from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import FOLDERS, Record, parse
from axiom_daemon.records import layout
from axiom_daemon.records.memory import SOUL_FOLDER, SOUL_NAMES
from axiom_daemon.records.reading import Stamp, Unreadable, is_inside, read_text, stamp_of
from axiom_daemon.secrets import redact
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database
from axiom_shims.location import Location

# The watcher can drop events silently, so every file is compared by `stat` when a request finds the last comparison
# older than this. A huge project waits longer, so that comparing takes at most a fiftieth of the time.
_RECONCILE_SECONDS = 1.0
_RECONCILE_SHARE = 50


class Checkout:
    def __init__(self, db: Database, project: str, location: Location, siblings: Mapping[str, "Checkout"]) -> None:
        self.db, self.project, self.root, self.git_dir = db, project, location.root, location.git_dir
        self.location = location
        self.records: dict[str, Record] = {}
        """By name under `.axiom/`. Replaced on a change and never mutated, so other threads may read it."""
        self.format_problem: Problem | None = None
        self.touched: set[str] = set()
        """Names that the watcher reported; it adds to this from its own thread."""
        self._siblings = siblings
        self._stamps: dict[str, int] = {}
        self._problems: dict[str, Problem] = {}
        self._outline: tuple[Stamp | None, ...] = ()
        self._reconcile_at = 0.0
        self._committed: tuple[object, frozenset[str]] = (None, frozenset())
        self._author: tuple[object, str] = (None, "")
        for stamp, record in revisions.files_of(db, project, self.root):
            self.records[record.name], self._stamps[record.name] = (
                self._shared(record.name, record.digest) or record,
                stamp,
            )

    @property
    def problems(self) -> list[Problem]:
        return (
            [self.format_problem] if self.format_problem else [self._problems[name] for name in sorted(self._problems)]
        )

    @property
    def author(self) -> str:
        """The name that git would put on a commit here."""
        configs = [stamp_of(path) for path in (os.path.expanduser("~/.gitconfig"), f"{self.git_dir}/config")]
        if configs != self._author[0]:
            self._author = configs, git.user_name(self.root)
        return self._author[1]

    def committed(self) -> frozenset[str]:
        """The names that are in HEAD."""
        if not self.git_dir:
            return frozenset()
        head = [stamp_of(f"{self.git_dir}/{name}") for name in ("HEAD", "logs/HEAD", "index")]
        if head != self._committed[0]:
            self._committed = head, git.committed_names(self.root, layout.FOLDER)
        return self._committed[1]

    def refresh(self, *, reconcile: bool) -> bool:
        """Read what changed on disk, and say whether anything did. Without `reconcile`, trust the watcher."""
        names = {self.touched.pop() for _ in range(len(self.touched))}
        outline = self._read_outline()
        was_blocked = self.format_problem
        if outline != self._outline or (reconcile and time.monotonic() >= self._reconcile_at):
            self._check_format()
            if not self.format_problem:
                began = time.monotonic()
                on_disk = self._scan()
                names |= {name for name, stamp in on_disk.items() if self._stamps.get(name) != stamp}
                names |= self._stamps.keys() - on_disk.keys()
                self._reconcile_at = began + max(_RECONCILE_SECONDS, (time.monotonic() - began) * _RECONCILE_SHARE)
        self.reconcile_soon()  # Should the database refuse, the next refresh starts again.
        changed = not self.format_problem and self.read(names)
        self._outline = outline
        return changed or was_blocked != self.format_problem

    def reconcile_soon(self) -> None:
        """Make the next refresh compare every file."""
        self._outline = ()

    def read_own_writes(self, names: Iterable[str], log: Callable[[], None]) -> None:
        """Take in files that the daemon has just written, sparing the next refresh a comparison of all the others."""
        self.reconcile_soon()
        self.read(names, log)
        self._outline = self._read_outline()

    def read(self, names: Iterable[str], log: Callable[[], None] | None = None) -> bool:
        """Bring these files into the database and then into memory. One that is unreadable keeps its last good record."""
        arrived: dict[str, Record] = {}
        stamps: dict[str, int] = {}
        problems: dict[str, Problem] = {}
        texts: dict[str, str] = {}
        gone = []
        for name in filter(is_record_name, sorted(names)):
            path = layout.path_of(self.root, name)
            if not os.path.lexists(path):
                gone += [name] * (name in self._stamps)
                continue
            stamps[name] = hash(stamp_of(path) or 0)
            try:
                texts[name] = read_text(self.root, path)
                record = self._parse(name, texts[name])
            except Unreadable as error:
                kept = " Its last good version stays in force." if name in self.records else ""
                problems[name] = Problem(_shown(name), error.line, redact(f"{error}{kept}"))
            else:
                if record is not self.records.get(name) or stamps[name] != self._stamps[name]:
                    arrived[name] = record
        if arrived or gone or log:
            with self.db.transaction():
                if log:
                    log()
                self._store(arrived, texts, stamps, gone)

        before = self.records, self._problems
        self._problems = {n: p for n, p in self._problems.items() if n not in stamps and n not in gone} | problems
        self._stamps |= stamps
        if gone or any(record is not self.records.get(name) for name, record in arrived.items()):
            records = self.records | arrived
            for name in gone:
                del self._stamps[name]
                records.pop(name, None)
            self.records = records
        return self.records is not before[0] or self._problems != before[1]

    def _store(
        self, arrived: dict[str, Record], texts: dict[str, str], stamps: dict[str, int], gone: list[str]
    ) -> None:
        for name, record in arrived.items():
            if revisions.keep(self.db, self.project, record, texts[name]):
                audit.record(self.db, self.project, "record.seen", DAEMON, record.id, file=name, digest=record.digest)
            revisions.note_file(self.db, self.project, self.root, stamps[name], record)
        for name in gone:
            revisions.forget_file(self.db, self.project, self.root, name)
        if gone:
            audit.record(self.db, self.project, "records.removed", DAEMON, checkout=self.root, files=gone)

    def _parse(self, name: str, text: str) -> Record:
        digest = hashlib.sha256(f"{name}\0{text}".encode()).hexdigest()[:24]
        return self._shared(name, digest) or parse(name, text, digest)

    def _shared(self, name: str, digest: str) -> Record | None:
        """The same file already in memory, so that ten worktrees cost little more than one."""
        held = (checkout.records.get(name) for checkout in (self, *self._siblings.values()))
        return next((record for record in held if record and record.digest == digest), None)

    def _read_outline(self) -> tuple[Stamp | None, ...]:
        return tuple(stamp_of(layout.path_of(self.root, name)) for name in (layout.CONFIG, *FOLDERS))

    def _check_format(self) -> None:
        self.format_problem = None
        for name in FOLDERS:
            if not is_inside(self.root, os.path.realpath(layout.path_of(self.root, name))):
                message = "a symbolic link leads out of the checkout. Replace it with a folder."
                self.format_problem = Problem(_shown(name), None, message)
                return
        try:
            layout.check_format(self.root)
        except Unreadable as error:
            message = f"{error} Until then the last good records stay in force, and none is read or written."
            self.format_problem = Problem(_shown(layout.CONFIG), error.line, redact(message))

    def _scan(self) -> dict[str, int]:
        top = layout.path_of(self.root)
        return {
            name: hash(stamp_of(top + name) or 0)
            for folder in FOLDERS
            for parent, _, files in os.walk(top + folder)
            for file in files
            if is_record_name(name := f"{parent[len(top) :]}/{file}")
        }


def is_record_name(name: str) -> bool:
    """Whether a name under `.axiom/` is a record's, not an editor's lock file or a note to readers."""
    file = name.rpartition("/")[2].lower()
    is_record = file.endswith(".md") and not file.startswith((".", "#")) and file != "readme.md"
    is_record &= not name.startswith(f"{SOUL_FOLDER}/") or name in SOUL_NAMES
    return is_record and name.partition("/")[0] in FOLDERS and name.isprintable()


def _shown(name: str) -> str:
    return f"{layout.FOLDER}/{name}"
