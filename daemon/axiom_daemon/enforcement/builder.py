"""Keeping each checkout's book of bans in step with its decisions."""

from collections import defaultdict
from collections.abc import Collection

from msgspec.structs import replace

from axiom_client.protocol.decisions import ConflictInfo
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.check_set import CheckSet, Choice
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.enforcement.derivation import chosen_packages, derive
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View


class CheckBuilder:
    """Remembers what it worked out for each revision."""

    def __init__(self) -> None:
        self._rules: ConflictRules | None = None
        self._derived: dict[tuple[str, ...], tuple[CodeCheck, ...]] = {}
        self._chosen: dict[str, tuple[str, ...]] = {}
        self._shared: dict[tuple[str, ...], tuple[str, ...]] = {}

    def bans_of(self, held: DecisionRecord, view: View, rules: ConflictRules) -> tuple[CodeCheck, ...]:
        if rules is not self._rules:
            self._rules, self._derived, self._chosen = rules, {}, {}
        replaced = view.replaced_by.get(held.id, ())
        key = (held.key, *(old.key for old in replaced))
        if key not in self._derived:
            pasts = [(old.decision, rules.learn(old)) for old in replaced]
            checks = derive(held.decision, rules.learn(held), pasts, rules.catalogue)
            self._derived[key] = tuple(replace(check, keys=self._share(check.keys)) for check in checks)
        return self._derived[key]

    def keys_chosen_by(self, held: DecisionRecord, rules: ConflictRules) -> tuple[str, ...]:
        if held.key not in self._chosen:
            keys = set[str]().union(*chosen_packages(held.decision, rules.learn(held)).values())
            self._chosen[held.key] = self._share(tuple(sorted(keys)))
        return self._chosen[held.key]

    def _share(self, keys: tuple[str, ...]) -> tuple[str, ...]:
        return self._shared.setdefault(keys, keys)

    def check_set(
        self,
        view: View,
        rules: ConflictRules,
        open_conflicts: list[ConflictInfo],
        only: Collection[DecisionRecord] | None = None,
    ) -> CheckSet:
        """The whole checkout's book, or that of a few of its decisions."""
        checks = [
            check
            for held in (view.active.values() if only is None else only)
            for check in self.bans_of(held, view, rules)
        ]
        banned = {key for check in checks if check.is_derived for key in check.keys}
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
        return CheckSet(checks, dict(sorted(choices.items())))
