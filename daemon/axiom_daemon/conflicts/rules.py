"""Finding the decisions that the rules should compare a decision with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Catalogue, Technology
from axiom_daemon.catalogue.stance import Stance, read_stance
from axiom_daemon.conflicts.pairs import Pair, Side
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records.scope import overlap, stems

# Raise this with any change to the rules, so that stored verdicts are made again.
_VERSION = 4
# A word or folder that this many decisions share picks out nothing.
_COMMON_WORD_DECISIONS = 200

Term = tuple[str, str]


class Flag(NamedTuple):
    other: DecisionRecord
    kind: str
    reason: str


class ConflictRules:
    """Keeps each decision's stance, indexed so that a check looks only at decisions that could clash with it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.fingerprint = f"{_VERSION}-{catalogue.fingerprint}"
        self.stances: dict[str, Stance] = {}
        self._index: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))

    def learn(self, held: DecisionRecord) -> Stance:
        if held.key not in self.stances:
            stance = self.stances[held.key] = read_stance(held.decision, self.catalogue)
            terms = {("chosen", each.name) for each in stance.chosen} | {("role", role) for role, _ in stance.roles}
            terms |= {("rejected", each.name) for rejection in stance.rejected for each in rejection.technologies}
            terms |= {("refused", root) for each in stance.rejected if not each.technologies for root in each.rest}
            terms |= {("trait", trait) for trait in stance.traits} | {("word", root) for root in stance.topic}
            terms |= {("area", stem) for stem in stems(held.decision.paths) if stem}
            for kind, value in terms | {("supersedes", old) for old in held.decision.supersedes}:
                self._index[kind][value].append(held.key)
        return self.stances[held.key]

    def having(self, terms: Iterable[Term], live: Mapping[str, DecisionRecord]) -> list[DecisionRecord]:
        """The live decisions that were indexed under any of the terms, oldest first."""
        found: dict[str, DecisionRecord] = {}
        for kind, value in terms:
            keys = self._index[kind].get(value, [])
            if kind not in ("word", "refused", "area") or len(keys) <= _COMMON_WORD_DECISIONS:
                found.update((key, live[key]) for key in keys if key in live)
        return sorted(found.values(), key=lambda held: held.age)

    def filling_roles_in(self, query: str, among: Mapping[str, DecisionRecord]) -> list[DecisionRecord]:
        """Newest first. "Which database?" shares no word with "Keep the readings in PostgreSQL", and little meaning."""
        roots = words.content(words.folded(query[:1000]))
        roles = [role for role in list(self._index["role"]) if self.catalogue.is_cued(role, roots)]
        return self.having((("role", role) for role in roles), among)[::-1]

    def opposing_terms(self, stance: Stance) -> list[Term]:
        """The terms under which a decision that clashes with this stance would be found."""
        terms = [("role", role) for role, _ in stance.roles] + [("rejected", each.name) for each in stance.chosen]
        terms += [("chosen", each.name) for rejection in stance.rejected for each in rejection.technologies]
        terms += [
            ("trait", partner) for trait in stance.traits for _, partner in self.catalogue.partners.get(trait, ())
        ]
        return terms

    def pair(self, one: DecisionRecord, other: DecisionRecord, live: Mapping[str, DecisionRecord]) -> Pair:
        older, newer = sorted((one, other), key=lambda held: held.age)

        def is_established(technology: Technology, anywhere: bool) -> bool:
            choosers = (live.get(key) for key in self._index["chosen"].get(technology.name, ()))
            earlier = (each for each in choosers if each and each.age < newer.age and each.key != older.key)
            return any(anywhere or overlap(each.decision.paths, newer.decision.paths) for each in earlier)

        return Pair(
            Side(older.decision, self.learn(older)),
            Side(newer.decision, self.learn(newer)),
            self.catalogue,
            is_established,
        )

    def flags(self, held: DecisionRecord, live: Mapping[str, DecisionRecord]) -> Iterator[Flag]:
        """What the rules say of `held` and the live decisions that have been learnt. Each cause is raised once."""
        stance = self.learn(held)
        terms = self.opposing_terms(stance) + [("supersedes", old) for old in held.decision.supersedes]
        terms += [("refused", root) for root in stance.topic] + self._rarest_words(stance.topic)
        terms += [("area", stem) for stem in stems(held.decision.paths) if stem]
        for rejection in (each for each in stance.rejected if not each.technologies):
            terms += self._rarest_words(rejection.rest)
        causes = set()
        for other in self.having(terms, live):
            verdict = self.pair(held, other, live).verdict() if other.id != held.id else None
            if verdict and verdict.cause not in causes:
                causes.update([verdict.cause] * bool(verdict.cause))
                yield Flag(other, verdict.kind, verdict.reason)

    def _rarest_words(self, roots: tuple[str, ...]) -> list[Term]:
        return [("word", root) for root in sorted(roots, key=lambda root: len(self._index["word"].get(root, ())))[:2]]
