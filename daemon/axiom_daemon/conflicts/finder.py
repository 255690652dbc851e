"""Running the rules over each decision that has come into force in a checkout, once."""

from collections.abc import Callable
from itertools import islice

from axiom_client.protocol.decisions import Problem
from axiom_daemon.actor import DAEMON
from axiom_daemon.catalogue import project as project_catalogue
from axiom_daemon.catalogue.model import Catalogue, built_in
from axiom_daemon.conflicts.log import RULES, ConflictLog, Finding, finding
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.records.reading import Stamp, Unreadable, read_text, stamp_of
from axiom_daemon.records.ruling import conflict_id
from axiom_daemon.secrets import redact

# More than this from one decision is one cause repeated. The rest come up as these are settled.
_MAX_FLAGS_EACH = 5


class ConflictFinder:
    """What is left to do is whatever is live and not recorded as checked, so a kill at any moment loses no check."""

    def __init__(self, conflict_log: ConflictLog, on_checked: Callable[[ConflictLog, list[str]], None]) -> None:
        self._conflict_log, self._db, self._project = conflict_log, conflict_log.db, conflict_log.project.id
        self._on_checked = on_checked
        self._finished: dict[str, View] = {}
        self._catalogue_stamp: Stamp | None = None
        self.problems: list[Problem] = []
        self.rules = ConflictRules(self._read_catalogue() or built_in())
        self._load()

    def _catalogue_path(self) -> str:
        return layout.path_of(self._conflict_log.project.path, project_catalogue.FILE)

    def _read_catalogue(self) -> Catalogue | None:
        """The main checkout's file counts for all of them, since their decisions are compared with each other."""
        path = self._catalogue_path()
        self._catalogue_stamp, self.problems = stamp_of(path), []
        try:
            return project_catalogue.with_additions(
                read_text(self._conflict_log.project.path, path) if self._catalogue_stamp else ""
            )
        except Unreadable as error:
            self.problems = [Problem(f"{layout.FOLDER}/{project_catalogue.FILE}", error.line, redact(str(error)))]
            return None

    def _follow_catalogue(self) -> None:
        if stamp_of(self._catalogue_path()) != self._catalogue_stamp:
            catalogue = self._read_catalogue()
            if catalogue and catalogue is not self.rules.catalogue:
                self.rules = ConflictRules(catalogue)
                self._load()

    def _load(self) -> None:
        arguments = (self._project, self.rules.fingerprint)
        if not self.problems and self._db.run(
            "SELECT 1 FROM checks WHERE project = ? AND rules != ? LIMIT 1", *arguments
        ):
            self._conflict_log.withdraw([each for each in self._conflict_log.findings() if each.found_by == RULES])
            self.start_over()
        for root, key in self._db.each("SELECT root, key FROM checks WHERE project = ?", self._project):
            self._conflict_log.checked[root].add(key)

    def start_over(self) -> None:
        self._db.run("DELETE FROM checks WHERE project = ?", self._project)
        self._conflict_log.checked.clear()
        self._finished.clear()

    def forget_removed_checkouts(self) -> list[str]:
        """Returns their roots. Some people make a worktree for each task."""
        gone = list(self._conflict_log.checked.keys() - self._conflict_log.project.checkouts.keys())
        for root in gone:
            self._db.run("DELETE FROM checks WHERE project = ? AND root = ?", self._project, root)
            del self._conflict_log.checked[root]
            self._finished.pop(root, None)
        return gone

    def backlog(self, view: View) -> int:
        return len(view.live.keys() - self._conflict_log.checked[view.root])

    def advance(self, view: View, limit: int | None = None) -> bool:
        """Do up to `limit` decisions' worth of the work, or all of it. True when none is left."""
        self._follow_catalogue()
        if self._finished.get(view.root) is view:
            return True
        self._forget_departed(view)
        unlearnt = view.live.keys() - self.rules.stances.keys()
        for key in islice(unlearnt, limit):
            self.rules.learn(view.live[key])
        if limit is not None and len(unlearnt) > limit:
            return False
        waiting = view.live.keys() - self._conflict_log.checked[view.root]
        if batch := list(islice(waiting, limit)):
            found = [each for key in batch for each in self._check(view, view.live[key])]
            self._conflict_log.add(found, DAEMON)
            self._on_checked(self._conflict_log, batch)
            rows = ((self._project, view.root, key, self.rules.fingerprint) for key in batch)
            self._db.run_many("INSERT OR REPLACE INTO checks VALUES (?, ?, ?, ?)", rows)
            self._conflict_log.checked[view.root].update(batch)
        if len(batch) == len(waiting):
            self._finished[view.root] = view
        return len(batch) == len(waiting)

    def _check(self, view: View, held: DecisionRecord) -> list[Finding]:
        unsettled = (
            finding(held, flag.other, flag.kind, flag.reason, RULES)
            for flag in self.rules.flags(held, view.live)
            if not _one_replaces_the_other(view, held, flag.other)
        )
        return list(islice(unsettled, _MAX_FLAGS_EACH))

    def _forget_departed(self, view: View) -> None:
        """A decision that returns is checked again, as is each one that was in conflict with it."""
        checked = self._conflict_log.checked[view.root]
        departed = checked - view.live.keys()
        partners = {
            side
            for key in departed
            for each in self._conflict_log.findings(key.partition(":")[0])
            for side in (each.a, each.b)
        }
        if stale := departed | (partners & checked):
            statement = "DELETE FROM checks WHERE project = ? AND root = ? AND key = ?"
            self._db.run_many(statement, ((self._project, view.root, key) for key in stale))
            checked -= stale


def _one_replaces_the_other(view: View, one: DecisionRecord, other: DecisionRecord) -> bool:
    """Both are live only because the replacement has not reached this checkout yet."""
    is_linked = one.id in other.decision.supersedes or other.id in one.decision.supersedes
    return is_linked and conflict_id(one.id, other.id) not in view.rulings
