"""The checkouts that one call touches."""

from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.projects.registry import Registry
from axiom_daemon.projects.snapshot import Snapshot
from axiom_shims.location import Location


class CallCheckouts:
    """Looks each folder, snapshot and set of checks up once, so that all parts of a verdict go by the same ones."""

    def __init__(self, registry: Registry, enforcer: Enforcer, own: Location) -> None:
        self._registry = registry
        self._enforcer = enforcer
        self._locations: dict[str, Location | None] = {own.root: own}
        self._snapshots: dict[Location, Snapshot] = {}
        self._checks: dict[Location, CheckSet] = {}

    def locate(self, folder: str) -> Location | None:
        """Return the checkout that holds `folder`, if it is in a project."""
        if folder not in self._locations:
            self._locations[folder] = self._registry.locate(folder)
        return self._locations[folder]

    def snapshot(self, location: Location) -> Snapshot:
        """Return the records of a checkout's project."""
        if location not in self._snapshots:
            self._snapshots[location] = self._enforcer.snapshot(location)
        return self._snapshots[location]

    def checks(self, location: Location) -> CheckSet:
        """Return the checks that hold an agent in a checkout."""
        if location not in self._checks:
            self._checks[location] = self._enforcer.checks(location, self.snapshot(location))
        return self._checks[location]
