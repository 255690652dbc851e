"""What is in force in each checkout right now, worked out on the caller's own thread.

Nothing here waits for the store's thread. It reads the record files itself, runs git itself, and reads the database on
a connection of its own. The daemon's hooks and `axiomd --once` therefore get the same answers, however busy either is.
"""

import contextlib
import os
import threading
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from axiom_client.protocol.decisions import ConflictInfo
from axiom_daemon.checks import kept_readings
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.conflicts import authority
from axiom_daemon.conflicts.finder import current_findings
from axiom_daemon.decisions.ownership import Ownership, decisions_of
from axiom_daemon.enforcement import agreement, disputes, personal, runs, saved
from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.enforcement.personal import PersonalDecisions
from axiom_daemon.git.errors import GitError
from axiom_daemon.projects.readers import Readers
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.records import decision, layout
from axiom_daemon.store.database import StoreError, reading
from axiom_shims.location import Location

# Comparing this many files with what was last read takes about a fifth of a millisecond, so every hook can.
_FILES_COMPARED_AT_EACH_CALL = 64
EVERY_FILE = float("inf")


class BlockingConflict(NamedTuple):
    conflict: ConflictInfo
    ways_out: list[str]


class _CheckoutChecks:
    """One checkout's checks, with what they were made from. Used under its lock."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.snapshot: Snapshot | None = None
        self.built = CheckSet()
        self.is_saved = False
        self.is_contested = False
        self.in_force = CheckSet()
        self.findings_version: int | None = None
        self.personal_inputs: tuple[object, ...] = ()
        self.personal = PersonalDecisions()
        self.with_personal = CheckSet()


class Enforcer:
    """Any thread that may run git may use it."""

    def __init__(self, readers: Readers, personal_folder: str) -> None:
        self.readers = readers
        self.personal_location = Location(personal_folder, personal_folder)
        """The user's personal decisions and private memories are kept as a project of their own, in the data folder."""
        self._builders: dict[str, CheckBuilder] = {}
        self._checkouts: dict[str, _CheckoutChecks] = {}
        self._findings_versions: Counter[str] = Counter()

    def snapshot(self, location: Location, compare_up_to: float = _FILES_COMPARED_AT_EACH_CALL) -> Snapshot:
        """Return the project's records as they are on disk now."""
        return self.readers.of(location).read(compare_up_to=compare_up_to)

    def pack_rules(self, location: Location) -> dict[str, str]:
        """Return the text of the rules of each pack that binds a checkout, by the pack's name."""
        return self.snapshot(location, compare_up_to=0).pack_rules(location.root)  # An edit in place never counts.

    def builder(self, snapshot: Snapshot) -> CheckBuilder:
        builder = self._builders.get(snapshot.project_id)
        if builder is None or builder.stances is not snapshot.stances:
            builder = CheckBuilder(snapshot.stances)
            self._builders[snapshot.project_id] = builder
        return builder

    def checks(self, location: Location, snapshot: Snapshot | None = None) -> CheckSet:
        """Return the checks that hold an agent in a checkout: the project's, and the user's personal ones."""
        return self._with_personal(snapshot or self.snapshot(location), location.root)[0]

    def project_checks(self, location: Location) -> CheckSet:
        """Return the checks that hold everyone in a checkout."""
        return self.checks_in(self.snapshot(location), location.root)

    def personal_decisions(self, location: Location) -> PersonalDecisions:
        """Return how the user's personal decisions stand in a checkout."""
        if not self._has_personal_decisions():
            return PersonalDecisions()
        return self._with_personal(self.snapshot(location), location.root)[1]

    def _has_personal_decisions(self) -> bool:
        """Say, without reading them, whether the user may have any. Most have none, and every hook comes here."""
        return os.access(layout.path_of(self.personal_location.root, decision.FOLDER), os.F_OK)

    def _with_personal(self, snapshot: Snapshot, root: str) -> tuple[CheckSet, PersonalDecisions]:
        check_set = self.checks_in(snapshot, root)
        personal_root = self.personal_location.root
        if not self._has_personal_decisions() or root == personal_root or root not in snapshot.views:
            return check_set, PersonalDecisions()
        own = self.snapshot(self.personal_location)
        own_checks = self.checks_in(own, personal_root)
        cached = self._checkouts.setdefault(root, _CheckoutChecks())
        with cached.lock:
            findings_version = self._findings_versions[snapshot.project_id]
            inputs = (snapshot.views[root], own.views[personal_root], check_set, findings_version)
            if cached.personal_inputs != inputs:
                agreed_keys = self._agreed_keys(snapshot, root)
                project = personal.ProjectSide(snapshot.views[root], check_set, self.builder(snapshot), agreed_keys)
                cached.personal = personal.standing_in(project, own.views[personal_root], own_checks)
                with_personal = CheckSet(check_set.checks + cached.personal.checks, check_set.choices)
                if with_personal != cached.with_personal:  # An equal set stays, since it has its indexes built.
                    cached.with_personal = with_personal
                cached.personal_inputs = inputs
            return cached.with_personal if cached.personal.checks else check_set, cached.personal

    def _agreed_keys(self, snapshot: Snapshot, root: str) -> set[str]:
        with contextlib.suppress(StoreError), reading(self.readers.database_path) as db:
            return agreement.agreed_keys(db, snapshot, root)
        # Without the database, nothing shows an approval or who added a check.
        return {record.key for record in snapshot.views[root].active.values() if not snapshot.is_by_agent(record)}

    def checks_in(self, snapshot: Snapshot, root: str) -> CheckSet:
        """Return the checks of a checkout's own decisions, and of its packs'."""
        if root not in snapshot.views:  # The checkout has just been removed.
            return CheckSet()
        cached = self._checkouts.get(root) or self._checkouts.setdefault(root, _CheckoutChecks())
        with cached.lock:
            if cached.snapshot is not snapshot:
                self._rebuild(cached, snapshot, root)
            findings_version = self._findings_versions[snapshot.project_id]
            if cached.is_contested and cached.findings_version != findings_version:
                cached.in_force = self._with_undisputed_choices(cached.built, snapshot, root)
                cached.findings_version = findings_version
            return cached.in_force

    def checks_of(self, snapshot: Snapshot, root: str, records: Collection[DecisionRecord]) -> CheckSet:
        """Return the checks of only these decisions."""
        check_set = self.builder(snapshot).build(snapshot, root, records)
        if disputes.contested_pairs(check_set):
            return self._with_undisputed_choices(check_set, snapshot, root)
        return check_set

    def note_findings_changed(self, project_id: str) -> None:
        """Note that a project's findings, reviews or approvals may have changed. Only the store's thread calls this."""
        self._findings_versions[project_id] += 1

    def blocking_conflicts(self, location: Location, session: str) -> list[BlockingConflict]:
        """Return the open conflicts that hold a session's commits. Raises AxiomError if git or the database fails.

        Only the session that made the later decision is held, and never one that has no way out of its own.
        A proposal holds nobody, since it binds nobody.
        """
        snapshot = self.snapshot(location, EVERY_FILE)
        view = snapshot.views[location.root]
        made_at = decisions_of(snapshot, location.root, session)
        if not made_at:
            return []
        with reading(self.readers.database_path) as db:
            index = current_findings(db, snapshot, location.root, [view.find(made) for made in made_at])
            conflicts = [conflict for conflict in index.open_conflicts(view) if not conflict.proposal]
            conflicts = [conflict for conflict in conflicts if authority.made_the_later_side(view, conflict, made_at)]
            if not conflicts:
                return []
            committed = self.readers.of(location).git.committed(location)
            ownership = Ownership(db, snapshot, location.root, session, committed)
            blocking = [BlockingConflict(conflict, authority.ways_out(ownership, conflict)) for conflict in conflicts]
        return [held for held in blocking if held.ways_out]

    def own_drafts(
        self,
        location: Location,
        snapshot: Snapshot,
        session: str,
        ids: Collection[str],
        also_committed: Collection[str] = (),
    ) -> set[str]:
        """Return those of the decisions, by id, and checks, by file, that the session may still change or withdraw."""
        with contextlib.suppress(StoreError, GitError), reading(self.readers.database_path) as db:
            committed = self.readers.of(location).git.committed(location).union(also_committed)
            ownership = Ownership(db, snapshot, location.root, session, committed)
            return {each for each in ids if ownership.is_own_draft(each) or ownership.is_own_check(each)}
        return set()  # Without the database and git, nothing shows that a decision is the session's own.

    def save_all(self) -> None:
        """Bring every checkout's checks up to date, in memory and in their files, and forget removed checkouts."""
        snapshots = [reader.snapshot for reader in self.readers.loaded()]
        roots: set[str] = set()
        for snapshot in snapshots:
            roots.update(snapshot.views)
            for root in snapshot.views:
                self._save(snapshot, root)
        for root in self._checkouts.keys() - roots:
            del self._checkouts[root]
            saved.forget(root)
            kept_readings.forget(root)
            runs.forget(root)
        for project_id in self._builders.keys() - {snapshot.project_id for snapshot in snapshots}:
            del self._builders[project_id]

    def _save(self, snapshot: Snapshot, root: str) -> None:
        self._with_personal(snapshot, root)[0].compile_patterns()
        cached = self._checkouts[root]
        with cached.lock:
            if cached.is_saved or cached.snapshot is not snapshot:
                return
            cached.is_saved = True
            check_set = cached.built
        saved.save(snapshot, root, check_set)

    def _rebuild(self, cached: _CheckoutChecks, snapshot: Snapshot, root: str) -> None:
        check_set = saved.load(snapshot, root) if cached.snapshot is None else None
        cached.is_saved = check_set is not None
        if check_set is None:
            check_set = self.builder(snapshot).build(snapshot, root)
        if check_set != cached.built:  # An equal set stays, since it has its indexes built.
            cached.built = check_set
            cached.is_contested = bool(disputes.contested_pairs(check_set))
        cached.in_force = cached.built
        cached.findings_version = None
        cached.snapshot = snapshot

    def _with_undisputed_choices(self, check_set: CheckSet, snapshot: Snapshot, root: str) -> CheckSet:
        # Without the database no review is known, so nothing is lifted.
        with contextlib.suppress(StoreError), reading(self.readers.database_path) as db:
            return disputes.with_undisputed_choices(check_set, db, snapshot, root)
        return check_set
