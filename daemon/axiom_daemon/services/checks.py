"""Comparing a checkout's code, as it is today, with its decisions."""

import contextlib

import msgspec
from msgspec.structs import replace

from axiom_client.protocol.enforcement import DerivedChecks, Violation
from axiom_daemon import clock
from axiom_daemon.actor import DAEMON
from axiom_daemon.browsing.scorecard import DRIFT_MEASURED
from axiom_daemon.checks import tree
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import Package
from axiom_daemon.checks.tally import Tally
from axiom_daemon.enforcement import staleness, stated
from axiom_daemon.enforcement.derivation import chosen_packages
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.git import stored
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.secrets import redact
from axiom_daemon.store import audit_search, had_files
from axiom_daemon.store.database import StoreError

# In a larger checkout, counting would hold up every `add` and `show` by seconds.
_MOST_FILES_COUNTED_IN = 3000


def what_it_forbids(
    enforcer: Enforcer, checkout: OpenCheckout, record: DecisionRecord, seconds: float
) -> DerivedChecks:
    """Return an active decision's checks, and how many places break them, as far as can be counted in `seconds`.

    Runs in the pool.
    """
    snapshot = checkout.project.snapshot
    if record.id not in snapshot.views[checkout.root].active:
        return DerivedChecks()
    check_set = enforcer.checks_of(snapshot, checkout.root, [record])
    names = tuple(redact(str(check)) for check in check_set.of(record.id))
    if not names:
        return DerivedChecks()
    if checkout.project.is_personal:
        return DerivedChecks(names, violations=None)
    if not seconds or stored.count_tracked(checkout.location.git_dir) > _MOST_FILES_COUNTED_IN:
        return DerivedChecks(names, is_whole_count=False)
    result = tree.check_tree(check_set, checkout.location, seconds)
    return DerivedChecks(names, len(result.breaches), is_whole_count=result.is_complete and not result.unchecked)


def code_built_on(enforcer: Enforcer, checkout: OpenCheckout, record: DecisionRecord) -> list[Violation]:
    """Return the code that uses what a decision chose, and no other active decision chooses. Runs in the pool."""
    snapshot = checkout.project.snapshot
    builder = enforcer.builder(snapshot)
    chosen_by_others: set[str] = set()
    for other in checkout.view.active.values():
        if other.id != record.id:
            chosen_by_others.update(builder.keys_chosen_by(other))

    decision = record.decision
    checks = []
    for name, keys in chosen_packages(decision, snapshot.stances.of(record), snapshot.stances.catalogue).items():
        if only_its_own := tuple(keys - chosen_by_others):
            checks.append(replace(stated.check_of(decision, Package(never=(name,)), name, only_its_own), paths=()))
    return [
        replace(breach.violation(), message=f"{breach.what} rests on {record.id}, which is no longer in force.")
        for breach in tree.check_tree(CheckSet(checks), checkout.location).breaches
    ]


async def stale_ids(projects: OpenProjects, checkout: OpenCheckout) -> set[str]:
    """Return the ids of the active decisions whose paths once had files, and have none now."""
    store = projects.store
    view = checkout.view
    if not any(record.decision.paths for record in view.active.values()):
        return set()
    have_files = await in_pool(staleness.with_files, view, checkout.location)
    known = await store.run(had_files.ids, store.db, checkout.project.id)
    await store.run(had_files.add, store.db, checkout.project.id, have_files - known)
    return await in_pool(staleness.stale_ids, view, checkout.location, have_files, known)


async def check_all_code(
    projects: OpenProjects,
    enforcer: Enforcer,
    tasks: Tasks,
    checkout: OpenCheckout,
    *,
    only: str = "",
    most_listed: int | None = 0,
) -> Tally:
    """Sum up all the code that breaks a decision, and the files that could not be read."""
    check_set = await in_pool(enforcer.project_checks, checkout.location)
    async with tasks.scanning[checkout.root]:
        with tasks.reporting(checkout.root) as report:
            results = tree.scan(check_set, checkout.location, keeps_readings=True, report=report)
            tally = await in_pool(Tally, results, only=only, most_listed=most_listed)
    if checkout.root == checkout.project.path:
        await projects.store.run(_audit_drift, checkout, tally.places.total(), len(tally.unchecked))
    return tally


def _audit_drift(checkout: OpenCheckout, places: int, unchecked: int) -> None:
    """Record the main checkout's count for its plot, unless today's last count is the same."""
    project = checkout.project
    today = audit_search.payloads(project.db, project.id, DRIFT_MEASURED, since=clock.today())
    counts = {"places": places, "unchecked": unchecked}
    if not today or msgspec.json.decode(today[-1][1]) != counts:
        with contextlib.suppress(StoreError):  # The drift can still be reported.
            project.audit(DRIFT_MEASURED, DAEMON, **counts)
