"""Finding where some decisions and proposals contradict other decisions, or today's code."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.exchange import BreachedRecord, Disagreements
from axiom_client.text import counted
from axiom_daemon.checks import tree
from axiom_daemon.conflicts.pairs import DUPLICATE
from axiom_daemon.conflicts.rules import Flag
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.services import proposals

_CODE_SECONDS = 20.0


class _Comparison(NamedTuple):
    disagreements: Disagreements
    compared: dict[str, DecisionRecord]
    """By id, the decisions that are active or proposed."""


async def find(projects: OpenProjects, enforcer: Enforcer, checkout: OpenCheckout, ids: set[str]) -> Disagreements:
    """Compare the decisions and proposals that have these ids with all the others, and with the code."""
    await projects.finish_checking(checkout)
    comparison = await projects.store.run(_compare_decisions, checkout, ids)
    return await in_pool(_with_breaches, enforcer, checkout, comparison)


def _proposed(checkout: OpenCheckout) -> dict[str, DecisionRecord]:
    """Return, by key, the decisions that the waiting proposals would become."""
    waiting = [each for each in proposals.waiting_in(checkout) if each.kind == "decision" and not each.skipped]
    return {record.key: record for record in map(proposals.as_record, waiting)}


def _clashes(checkout: OpenCheckout, proposed: dict[str, DecisionRecord]) -> Iterator[tuple[DecisionRecord, Flag]]:
    """Yield each conflict that a proposal would have if it were approved."""
    rules = checkout.finder.rules
    for record in proposed.values():
        rules.learn(record)
    among = checkout.view.live | proposed
    for record in proposed.values():
        for flag in rules.flags(record, among):
            if flag.kind != DUPLICATE:
                yield record, flag


def titles_against_proposals(checkout: OpenCheckout) -> dict[str, list[str]]:
    """Return, by a proposal's id, the titles of what it would conflict with. Runs on the store's thread."""
    titles: dict[str, list[str]] = {}
    for record, flag in _clashes(checkout, _proposed(checkout)):
        titles.setdefault(record.id, []).append(flag.other.decision.title_with_scope(100))
    return titles


def _compare_decisions(checkout: OpenCheckout, ids: set[str]) -> _Comparison:
    """Find the conflicts of the decisions, and those that the proposals would have if approved."""
    view = checkout.view
    proposed = _proposed(checkout)
    clashes = {}
    for record, flag in _clashes(checkout, proposed):
        pair = frozenset((record.id, flag.other.id))
        if pair & ids:
            clashes[pair] = f"{_named(record)} against {_named(flag.other)}. {flag.reason}"
    conflicts = [conflict for conflict in checkout.conflict_log.open_conflicts(view) if ids & {conflict.a, conflict.b}]
    compared = {record.id: record for record in (*view.active.values(), *proposed.values()) if record.id in ids}
    return _Comparison(Disagreements(conflicts, list(clashes.values())), compared)


def _named(record: DecisionRecord) -> str:
    return f"“{record.decision.title_with_scope(100)}” ({record.decision.origin or record.id})"


def _with_breaches(enforcer: Enforcer, checkout: OpenCheckout, comparison: _Comparison) -> Disagreements:
    """Add the code that breaks one of the decisions, with the most widespread first. Runs in the pool."""
    check_set = enforcer.checks_of(checkout.project.snapshot, checkout.root, comparison.compared.values())
    paths_by_check: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    unchecked: set[Problem] = set()
    is_complete = True
    try:
        in_force = enforcer.project_checks(checkout.location).checks
        # The kept readings serve `drift`, and a scan for a few decisions would leave them with only those.
        is_for_all = all(
            check.decision in comparison.compared or check.enforcement == "informational" for check in in_force
        )
        for result in tree.scan(check_set, checkout.location, _CODE_SECONDS, keeps_readings=is_for_all):
            unchecked.update(result.unchecked)
            is_complete = is_complete and result.is_complete
            for breach in result.breaches:
                name = "" if breach.check.key else breach.check.label.partition(" ")[2]
                paths_by_check[breach.check.decision, name].add(breach.path)
    except AxiomError as error:
        return replace(comparison.disagreements, caveat=str(error))

    code = []
    for (decision_id, name), paths in paths_by_check.items():
        decision = comparison.compared[decision_id].decision
        code.append(BreachedRecord(decision_id, decision.origin, decision.title_with_scope(70), name, sorted(paths)))
    code.sort(key=lambda breached: (-len(breached.files), breached.files))

    caveat = ""
    if not is_complete:
        caveat = "Only part of the code was checked in the time; `axiomctl drift` reads it all."
    elif unchecked:
        caveat = f"{counted(len(unchecked), 'file')} could not be checked; `axiomctl drift` says why."
    return replace(comparison.disagreements, code=code, caveat=caveat)
