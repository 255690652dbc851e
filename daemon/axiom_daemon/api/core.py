"""Everything that the running daemon owns, as handlers see it."""

import contextlib
import logging
import os
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

import anyio
from anyio.abc import TaskGroup

from axiom_client.folders import Folders
from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.exchange import Progress
from axiom_daemon.actor import Actor
from axiom_daemon.api.traffic import Traffic
from axiom_daemon.checks import check_set as books
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.conflicts.finder import ConflictFinder
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.coordination.board import Board
from axiom_daemon.coordination.holders import Holders
from axiom_daemon.coordination.leases import Leases, stored_locks
from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.guard import blocks
from axiom_daemon.guard.verdict import Guard
from axiom_daemon.hosts.stats import HookStats
from axiom_daemon.projects.project import Project, project_id
from axiom_daemon.projects.record import MemoryRecord
from axiom_daemon.projects.registry import Registry
from axiom_daemon.projects.view import View
from axiom_daemon.projects.watcher import Watcher
from axiom_daemon.scan.scanner import Scans
from axiom_daemon.search.indexer import Indexer
from axiom_daemon.search.retrieval import Retriever
from axiom_daemon.sessions.duplicates import DuplicateHooks
from axiom_daemon.sessions.table import SessionTable
from axiom_daemon.settings import Settings
from axiom_daemon.store import audit, queue
from axiom_daemon.store.database import Database, StoreError
from axiom_daemon.store.thread import Store
from axiom_daemon.wakeup import Wakeup
from axiom_daemon.worker.supervisor import Worker
from axiom_shims.location import Location

_log = logging.getLogger(__name__)
# About 50 ms of rule checks. A request does this much itself; a larger backlog is left to the background.
CHECKS_A_TURN = 200
# How long a hook waits for the store's thread. Work that takes longer goes on, and its result comes with a later hook.
STORE_SECONDS = 0.3


class OpenCheckout:
    """One checkout of an open project."""

    def __init__(
        self, project: Project, conflict_log: ConflictLog, checker: ConflictFinder, deriver: CheckBuilder, root: str
    ) -> None:
        self.project, self.conflict_log, self.checker, self.deriver, self.root = (
            project,
            conflict_log,
            checker,
            deriver,
            root,
        )

    @property
    def location(self) -> Location:
        return self.project.checkouts[self.root].location

    @property
    def view(self) -> View:
        return self.project.views[self.root]


class Core:
    def __init__(self, db: Database, folders: Folders, stopping: anyio.Event, tasks: TaskGroup) -> None:
        self.db, self.started_at = db, time.monotonic()
        self.stop, self.is_stopping = stopping.set, stopping.is_set
        self.store = Store(db)
        self.settings = Settings(folders.config)
        self.registry = Registry()
        self.guard = Guard(folders, may_write=True)
        self.allowances: dict[str, float] = {}
        """By code, until when a person lets one blocked call through."""
        self._tasks = tasks
        self.scans, self.traffic = Scans(), Traffic()
        self.importing, self.capturing = anyio.Lock(), anyio.Lock()
        self.progress: dict[str, Progress] = {}
        self.being_audited: set[str] = set()
        self.personal_root = os.path.realpath(f"{folders.data}/personal")
        """The user's private memories are kept as a project of their own, in the data folder."""
        self.personal_id = project_id(self.personal_root)
        os.makedirs(self.personal_root, exist_ok=True)
        self.table, self.echoes, self.pulse = SessionTable(), DuplicateHooks(), HookStats(db)
        self.holders = Holders(self.table)
        self.leases = Leases(self.holders, stored_locks(db))
        self.worker = Worker(self.settings, folders)
        self.indexer = Indexer(self.store, self.worker)
        self.retriever = Retriever(self.store, self.worker, self.indexer)
        self.upkeep, self.judge_wakeup = Wakeup(), Wakeup()
        self.judge_model: str | None = None
        """The judge's model while a check that named one runs."""
        self.watcher = Watcher(self.upkeep.set)
        self.store_problem = ""
        self._open: dict[str, tuple[Project, ConflictLog, ConflictFinder, CheckBuilder]] = {}
        self.books: dict[str, tuple[object, CheckSet]] = {}
        """Each checkout's bans, with the version of the checkout that they are for."""

    def close(self) -> None:
        self.watcher.close()

    async def attempt(self, seconds: float, work: Callable[[], object]) -> None:
        """Run `work` on the store's thread, and wait for it only so long. A failure is logged."""
        finished = anyio.Event()

        async def run() -> None:
            try:
                with anyio.CancelScope(shield=True):
                    await self.store.run(work)
            finally:
                finished.set()

        self.spawn(run)
        with anyio.move_on_after(seconds):
            await finished.wait()

    def spawn(self, task: Callable[[], Awaitable[object]]) -> None:
        """Run a task in the background until it ends or the daemon does. A failure is logged."""

        async def run() -> None:
            try:
                await task()
            except Exception:
                _log.exception("Background work failed")

        self._tasks.start_soon(run)

    @contextlib.contextmanager
    def reporting(self, root: str) -> Iterator[Callable[[Progress], None]]:
        """For long work in a checkout to say how far it has got."""
        try:
            yield partial(self.progress.__setitem__, root)
        finally:
            self.progress.pop(root, None)

    def personal(self) -> OpenCheckout:
        return self.open(Location(self.personal_root, self.personal_root))

    def memories(self, place: OpenCheckout) -> dict[str, MemoryRecord]:
        """By key, the active memories of the checkout and of the user, as last read."""
        personal = self.peek(Location(self.personal_root, self.personal_root))
        return place.view.active_memories | (personal.view.active_memories if personal else {})

    def problems(self, place: OpenCheckout) -> list[Problem]:
        """Every file of the checkout that cannot be read."""
        return [*place.view.problems, *place.checker.problems, *self.guard.policies.of(place.location)[1]]

    async def enter(self, cwd: str) -> OpenCheckout:
        """The checkout that holds `cwd`, up to date with its files. Raises AxiomError outside a project."""
        return await self.store.run(self.open, self.registry.require(cwd))

    def open(self, location: Location) -> OpenCheckout:
        if self.personal_root not in (location.project, *self._open):
            self.personal()
        if location.project not in self._open:
            project = Project(self.db, location.project)
            conflict_log = ConflictLog(project)
            self._open[location.project] = (
                project,
                conflict_log,
                ConflictFinder(conflict_log, self._queue_for_judge),
                CheckBuilder(),
            )
        place = OpenCheckout(*self._open[location.project], location.root)
        place.project.add(location)
        try:
            if place.project.refresh():
                self.note_change()
            if not place.checker.advance(place.view, CHECKS_A_TURN):
                self.upkeep.set()
            self.store_problem = ""
        except StoreError as error:  # What is in memory can still be read.
            self.store_problem = f"Changes on disk are not being taken in. {error}"
        return place

    def _queue_for_judge(self, conflict_log: ConflictLog, keys: list[str]) -> None:
        if self.settings.values.judge != "off":
            self.ask_judge(conflict_log, set(keys) - conflict_log.judged)

    def ask_judge(self, conflict_log: ConflictLog, keys: set[str]) -> None:
        queue.put(self.db, "judge", conflict_log.project.id, sorted(keys))
        conflict_log.mark_asked(keys)
        self.judge_wakeup.set()

    def peek(self, location: Location) -> OpenCheckout | None:
        """The checkout as last read, if it has been. Any thread may look at its view and conflicts."""
        parts = self._open.get(location.project)
        return OpenCheckout(*parts, location.root) if parts and location.root in parts[0].views else None

    def version_of(self, location: Location) -> object:
        """Changes whenever the checkout's decisions or conflicts may have."""
        place = self.peek(location)
        return place and (location.root, place.project.version, place.conflict_log.version)

    @property
    def views_version(self) -> int:
        """Also changes when a file breaks, which writes nothing to the database."""
        return sum(project.version for project, *_ in list(self._open.values()))

    def has_current_book(self, location: Location) -> bool:
        return location.root in self.books and self.books[location.root][0] == self.version_of(location)

    def check_set(self, place: OpenCheckout) -> CheckSet:
        if not self.has_current_book(place.location):
            view = place.view
            made = place.deriver.check_set(view, place.checker.rules, place.conflict_log.open_conflicts(view))
            if place.root in self.books and made == self.books[place.root][1]:
                made = self.books[place.root][1]  # It has its indexes built.
            else:
                books.save(place.root, made)
            self.books[place.root] = self.version_of(place.location), made
        return self.books[place.root][1]

    def places(self) -> list[OpenCheckout]:
        return [OpenCheckout(*parts, root) for parts in self._open.values() for root in parts[0].views]

    def board(self, location: Location) -> Board:
        return Board(self.db, project_id(location.project), self.holders)

    def note_news(self, location: Location) -> None:
        for session in self.table.in_project(location.project):
            session.may_have_news = True

    def note_change(self) -> None:
        self.indexer.wake()
        self.upkeep.set()

    def tend(self) -> bool:
        """Take in what the watcher reported and do a turn of checks in each checkout. True when none is left."""
        blocks.take_in(self.db)
        self._open = {
            path: parts for path, parts in self._open.items() if path in {*self.registry.paths, self.personal_root}
        }
        projects = [project for project, *_ in self._open.values()]
        self.watcher.follow(checkout for project in projects for checkout in project.checkouts.values())
        for project in projects:
            if project.refresh(reconcile=False):
                self.indexer.wake()
        for root in [root for _, _, checker, _ in self._open.values() for root in checker.forget_removed_checkouts()]:
            self.books.pop(root, None)
            books.forget(root)
        unfinished = [place for place in self.places() if not place.checker.advance(place.view, CHECKS_A_TURN)]
        return not unfinished

    def save_books(self) -> None:
        """Bring up to date the bans that apply when there is no daemon."""
        for place in self.places():
            self.check_set(place)

    def log(self, place: OpenCheckout, kind: str, actor: Actor, subject: str = "", /, **payload: Any) -> None:
        """Audit something that must go ahead even when the database cannot take it, such as a briefing."""
        try:
            audit.record(self.db, place.project.id, kind, actor, subject, **payload)
        except StoreError as error:
            _log.error("Could not audit %s: %s", kind, error)
