"""Today's code against the decisions."""

import anyio.to_thread
from msgspec.structs import replace

from axiom_client.protocol.enforcement import Derived, Drift, GetCodeFor, GetDrift, Violation
from axiom_daemon.api.core import Core, Place
from axiom_daemon.api.routing import Call, route
from axiom_daemon.checks import tree
from axiom_daemon.checks.check import Ban
from axiom_daemon.checks.check_set import Book
from axiom_daemon.enforcement import staleness
from axiom_daemon.enforcement.derivation import chosen_packages
from axiom_daemon.projects.record import Held
from axiom_daemon.records.scope import covers
from axiom_daemon.shell.command import Deadline, TooComplex


async def derived_from(core: Core, place: Place, held: Held, seconds: float) -> Derived:
    """What an active decision forbids, and how many places break it, as far as can be counted in `seconds`."""

    def own_book() -> Book:
        view, rules = place.view, place.checker.rules
        if held.id not in view.active or not place.deriver.bans_of(held, view, rules):
            return Book()
        return place.deriver.book(view, rules, place.ledger.open_conflicts(view, held.id), [held])

    book = await core.store.run(own_book)
    if not (bans := book.of(held.id)):
        return Derived()

    if not seconds:
        return Derived(tuple(map(str, bans)), is_whole_count=False)

    def count() -> Derived:
        places = 0
        try:
            for _ in tree.all_breaches(book, place.location, Deadline(seconds)):
                places += 1
        except TooComplex:
            return Derived(tuple(map(str, bans)), places, is_whole_count=False)
        return Derived(tuple(map(str, bans)), places)

    return await anyio.to_thread.run_sync(count)


async def built_on(core: Core, place: Place, loser: Held) -> list[Violation]:
    """The code that uses what a decision chose, and that no other decision in force chooses."""

    def loser_book() -> Book:
        view, rules, decision = place.view, place.checker.rules, loser.decision
        kept = {
            key
            for held in view.active.values()
            if held.id != loser.id
            for key in place.deriver.keys_chosen_by(held, rules)
        }
        chosen = chosen_packages(decision, rules.learn(loser))
        return Book(
            [
                Ban(loser.id, decision.title, decision.enforcement, (), "package", name, "", tuple(keys - kept))
                for name, keys in chosen.items()
                if keys - kept
            ]
        )

    book = await core.store.run(loser_book)
    found = await anyio.to_thread.run_sync(lambda: list(tree.all_breaches(book, place.location)))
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
    book = await core.store.run(core.book, place)
    violations = await anyio.to_thread.run_sync(
        lambda: [each.violation() for each in tree.all_breaches(book, place.location)]
    )
    stale = await core.store.run(staleness.stale_ids, place.project, place.root)
    return Drift(
        violations, {each: place.view.find(each).decision.title for each in sorted(stale)}, place.view.problems
    )
