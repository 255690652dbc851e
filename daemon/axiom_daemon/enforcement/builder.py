"""Keeping each checkout's book of bans in step with its decisions."""

from collections import defaultdict
from collections.abc import Collection

from msgspec.structs import replace

from axiom_client.protocol.decisions import ConflictInfo
from axiom_daemon.checks.check import Ban
from axiom_daemon.checks.check_set import Book, Choice
from axiom_daemon.conflicts.rules import Rules
from axiom_daemon.enforcement.derivation import chosen_packages, derive
from axiom_daemon.projects.record import Held
from axiom_daemon.projects.view import View


class Deriver:
    """Remembers what it worked out for each revision."""

    def __init__(self) -> None:
        self._rules: Rules | None = None
        self._derived: dict[tuple[str, ...], tuple[Ban, ...]] = {}
        self._chosen: dict[str, tuple[str, ...]] = {}
        self._shared: dict[tuple[str, ...], tuple[str, ...]] = {}

    def bans_of(self, held: Held, view: View, rules: Rules) -> tuple[Ban, ...]:
        if rules is not self._rules:
            self._rules, self._derived, self._chosen = rules, {}, {}
        replaced = view.replaced_by.get(held.id, ())
        key = (held.key, *(old.key for old in replaced))
        if key not in self._derived:
            pasts = [(old.decision, rules.learn(old)) for old in replaced]
            bans = derive(held.decision, rules.learn(held), pasts, rules.catalogue)
            self._derived[key] = tuple(replace(ban, keys=self._share(ban.keys)) for ban in bans)
        return self._derived[key]

    def keys_chosen_by(self, held: Held, rules: Rules) -> tuple[str, ...]:
        if held.key not in self._chosen:
            keys = set[str]().union(*chosen_packages(held.decision, rules.learn(held)).values())
            self._chosen[held.key] = self._share(tuple(sorted(keys)))
        return self._chosen[held.key]

    def _share(self, keys: tuple[str, ...]) -> tuple[str, ...]:
        return self._shared.setdefault(keys, keys)

    def book(
        self, view: View, rules: Rules, open_conflicts: list[ConflictInfo], only: Collection[Held] | None = None
    ) -> Book:
        """The whole checkout's book, or that of a few of its decisions."""
        bans = [
            ban for held in (view.active.values() if only is None else only) for ban in self.bans_of(held, view, rules)
        ]
        banned = {key for ban in bans if ban.is_derived for key in ban.keys}
        disputes: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
        for conflict in open_conflicts:
            if view.find(conflict.b).decision.agent and view.find(conflict.a).decision.enforcement == "required":
                disputes[conflict.b] += (conflict.a,)
        choices = defaultdict(list)
        for held in view.active.values() if banned else ():
            if not banned.isdisjoint(keys := self.keys_chosen_by(held, rules)):
                choice = Choice(held.id, held.decision.paths, disputes.get(held.id, ()))
                for key in banned.intersection(keys):
                    choices[key].append(choice)
        return Book(bans, dict(sorted(choices.items())))
