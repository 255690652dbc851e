"""A project: its checkouts, and the view that each has of all their records."""

import os
from collections.abc import Callable, Iterable
from itertools import chain

from axiom_client.errors import AxiomError
from axiom_daemon.projects import revisions, vanished
from axiom_daemon.projects.checkout import Checkout
from axiom_daemon.projects.record import Record, RulingRecord
from axiom_daemon.projects.view import View, latest_rulings
from axiom_daemon.records import ids, layout
from axiom_daemon.store.database import Database
from axiom_shims.location import Location, find_project


def project_id(path: str) -> str:
    return ids.derived_id(path)


class Project:
    """Changed only on the store's thread. `views` is replaced whole, so other threads may read it."""

    def __init__(self, db: Database, path: str) -> None:
        self.db, self.path, self.id = db, path, project_id(path)
        self.checkouts: dict[str, Checkout] = {}
        self.views: dict[str, View] = {}
        self.version = 0
        self._lent: frozenset[str] = frozenset()
        for root in {self.path, *revisions.known_roots(db, self.id)}:
            if (location := self._locate(root)) or root != self.path:
                self.add(location or Location(path, root))

    def add(self, location: Location) -> None:
        if location.root not in self.checkouts:
            checkout = Checkout(self.db, self.id, location, self.checkouts)
            self.checkouts[location.root] = checkout

    def refresh(self, *, reconcile: bool = True) -> bool:
        """Read what changed in every checkout, and say whether anything did."""
        changed = self.views.keys() != self.checkouts.keys()
        lost: list[Record] = []
        try:
            for root, checkout in list(self.checkouts.items()):
                before = checkout.records
                if self._locate(root):
                    changed |= checkout.refresh(reconcile=reconcile)
                else:
                    checkout.read(before)
                    del self.checkouts[root]
                    changed = True
                if checkout.records is not before:
                    lost += [before[name] for name in before.keys() - checkout.records.keys()]
            changed |= self._lent != self._main_committed()
        except AxiomError:
            self._publish()
            raise
        if changed:
            self._publish()
        if lost and self.views:
            vanished.note(self.db, self.id, list(self.views.values()), lost)
        return changed

    def write(self, root: str, files: dict[str, str], log: Callable[[], None]) -> None:
        """Write files under `.axiom/` and take them in as any other change. `log` joins that transaction."""
        checkout = self.checkouts[root]
        if checkout.format_problem:
            raise AxiomError(str(checkout.format_problem))
        layout.write(root, files, main_root=self.path)
        try:
            checkout.read_own_writes(files, log)
        except AxiomError as error:
            raise AxiomError(
                f"{error} What was written under {layout.path_of(root)} is safe, and counts from then."
            ) from error
        self._publish()

    def _locate(self, root: str) -> Location | None:
        location = find_project(root, (self.path,)) if os.path.isdir(root) else None
        return location if location and location.root == root else None

    def _main_committed(self) -> frozenset[str]:
        main = self.checkouts.get(self.path)
        return main.committed() if main and len(self.checkouts) > 1 else frozenset()

    def _records_for(self, checkout: Checkout) -> Iterable[Record]:
        """A worktree is also bound by the records that the main checkout has not committed yet."""
        main = self.checkouts.get(self.path)
        if main is None or main is checkout:
            return checkout.records.values()
        lent = sorted(main.records.keys() - self._lent - checkout.records.keys())
        return chain(checkout.records.values(), (main.records[name] for name in lent))

    def _publish(self) -> None:
        self._lent = self._main_committed()
        ruled = [r for each in self.checkouts.values() for r in each.records.values() if isinstance(r, RulingRecord)]
        rulings = latest_rulings(each.ruling for each in ruled)
        views = {
            root: View(root, self._records_for(each), rulings, each.problems) for root, each in self.checkouts.items()
        }
        for view in views.values():
            view.ruling_ids = frozenset(each.id for each in ruled)
            for other in (other for other in views.values() if other is not view):
                for decision_id in other.active.keys() - view.decisions.keys():
                    view.elsewhere.setdefault(decision_id, (other.active[decision_id], other.root))
                for loser in (ruling.loser for ruling in rulings.values() if ruling.outcome == "keep"):
                    if loser in other.decisions and not view.get(loser):
                        view.lost_elsewhere[loser] = other.decisions[loser]
        self.views = views
        self.version += 1
