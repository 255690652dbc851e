"""The rules that flag a contradiction with no model: same role, rejected alternative, known hazard."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.conflicts.stance import Stance, read_stance
from axiom_daemon.projects.revisions import Held
from axiom_daemon.records.scope import overlap

# Raise this with any change to the rules, so that stored verdicts are made again.
_VERSION = 1


class Flag(NamedTuple):
    other: Held
    kind: str
    reason: str


class Rules:
    """Keeps each decision's stance, indexed so that a check looks only at decisions that could clash with it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.fingerprint = f"{_VERSION}-{catalogue.fingerprint}"
        self.stances: dict[str, Stance] = {}
        self._index: defaultdict[tuple[str, str], list[str]] = defaultdict(list)

    def learn(self, held: Held) -> Stance:
        if held.key not in self.stances:
            stance = self.stances[held.key] = read_stance(held.decision, self.catalogue)
            terms = {("role", role) for role, _ in stance.roles} | {("trait", trait) for trait in stance.traits}
            terms |= {("chosen", each.name) for each in stance.chosen}
            for term in terms | {("rejected", each.technology.name) for each in stance.rejected}:
                self._index[term].append(held.key)
        return self.stances[held.key]

    def flags(self, held: Held, live: Mapping[str, Held]) -> Iterator[Flag]:
        """The contradictions between `held` and the live decisions that have been learnt."""
        stance = self.learn(held)
        terms = [("role", role) for role, _ in stance.roles] + [("rejected", each.name) for each in stance.chosen]
        terms += [("chosen", each.technology.name) for each in stance.rejected]
        for hazard in self.catalogue.hazards.values():
            terms += [
                ("trait", theirs) for ours, theirs in (hazard.between, hazard.between[::-1]) if ours in stance.traits
            ]
        for key in dict.fromkeys(key for term in terms for key in self._index.get(term, ())):
            if (other := live.get(key)) and other.id != held.id:
                older, newer = sorted((held, other), key=lambda each: each.age)
                if verdict := next(self._verdicts(older, newer), None):
                    yield Flag(other, *verdict)

    def _verdicts(self, older: Held, newer: Held) -> Iterator[tuple[str, str]]:
        first, second = self.stances[older.key], self.stances[newer.key]
        shares_scope = overlap(older.decision.paths, newer.decision.paths)
        for rejection in first.rejected if shares_scope else ():
            if rejection.technology in second.chosen:
                why = f": “{rejection.why}”" if rejection.why else "."
                yield "revival", f"{rejection.name} is adopted, but {older.id} rejected it{why}"
        for role, one in first.roles if shares_scope else ():
            for other in (technology for key, technology in second.roles if key == role):
                if self.catalogue.are_rivals(role, one, other):
                    yield (
                        "same-role",
                        f"{one.name} and {other.name} are two choices for one role ({self.catalogue.roles[role].role}).",
                    )
        for hazard in self.catalogue.hazards.values():
            if any(a in first.traits and b in second.traits for a, b in (hazard.between, hazard.between[::-1])):
                yield "hazard", hazard.reason
