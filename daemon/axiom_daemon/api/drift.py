"""Today's code against the decisions."""

import anyio.to_thread
from msgspec.structs import replace

from axiom_client.protocol.enforcement import Derived, Drift, GetCodeFor, GetDrift, Violation
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.api.routing import Call, route
from axiom_daemon.checks import tree
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.enforcement import staleness
from axiom_daemon.enforcement.derivation import chosen_packages
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records.scope import covers


async def derived_from(core: Core, place: OpenCheckout, held: DecisionRecord, seconds: float) -> Derived:
    """What an active decision forbids, and how many places break it, as far as can be counted in `seconds`."""

    def own_book() -> CheckSet:
        view, rules = place.view, place.checker.rules
        if held.id not in view.active or not place.deriver.bans_of(held, view, rules):
            return CheckSet()
        return place.deriver.check_set(view, rules, place.conflict_log.open_conflicts(view, held.id), [held])

    check_set = await core.store.run(own_book)
    if not (checks := check_set.of(held.id)):
        return Derived()

    if not seconds:
        return Derived(tuple(map(str, checks)), is_whole_count=False)

    result = await anyio.to_thread.run_sync(tree.check_tree, check_set, place.location, seconds)
    return Derived(tuple(map(str, checks)), len(result.breaches), is_whole_count=result.is_complete)


async def built_on(core: Core, place: OpenCheckout, loser: DecisionRecord) -> list[Violation]:
    """The code that uses what a decision chose, and that no other decision in force chooses."""

    def loser_book() -> CheckSet:
        view, rules, decision = place.view, place.checker.rules, loser.decision
        kept = {
            key
            for held in view.active.values()
            if held.id != loser.id
            for key in place.deriver.keys_chosen_by(held, rules)
        }
        chosen = chosen_packages(decision, rules.learn(loser))
        return CheckSet(
            [
                CodeCheck(loser.id, decision.title, decision.enforcement, (), "package", name, "", tuple(keys - kept))
                for name, keys in chosen.items()
                if keys - kept
            ]
        )

    check_set = await core.store.run(loser_book)
    found = await anyio.to_thread.run_sync(lambda: tree.check_tree(check_set, place.location).breaches)
    return [
        replace(each.violation(), message=f"{each.what} rests on {loser.id}, which is no longer in force.")
        for each in found
    ]


@route
async def code_for(call: Call, request: GetCodeFor) -> list[str]:
    place = await call.enter()
    held = place.view.find(request.id)
    uses, globs = await built_on(call.core, place, held), held.decision.paths
    covered = await anyio.to_thread.run_sync(
        lambda: [e for e in tree.files_of(place.location) if covers(globs, e)] if globs else []
    )
    using = {each.path for each in uses}
    return [f"{each.path}:{each.line}" for each in uses] + [path for path in covered if path not in using]


@route
async def drift(call: Call, request: GetDrift) -> Drift:
    core, place = call.core, await call.enter()
    check_set = await core.store.run(core.check_set, place)
    result = await anyio.to_thread.run_sync(tree.check_tree, check_set, place.location)
    violations = [breach.violation() for breach in result.breaches]
    stale = await core.store.run(staleness.stale_ids, place.project, place.root)
    return Drift(
        violations,
        {each: place.view.find(each).decision.title for each in sorted(stale)},
        [*result.unchecked, *place.view.problems],
    )
