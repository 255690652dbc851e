"""Finding the decisions that the conflict rules should compare a decision with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import NamedTuple

from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Technology
from axiom_daemon.catalogue.refusals import prohibitions
from axiom_daemon.catalogue.stance import Stance
from axiom_daemon.catalogue.subjects import telling_words
from axiom_daemon.conflicts.pair_rules.reach import are_out_of_reach
from axiom_daemon.conflicts.pairs import Pair, Side
from axiom_daemon.projects.record import DecisionRecord, by_age
from axiom_daemon.projects.stances import Stances
from axiom_daemon.records.scope import overlap, stems

# Raise this with any change to the rules, so that stored verdicts are made again.
_VERSION = 6
# A word or folder that this many decisions share picks out nothing.
_COMMON_WORD_DECISIONS = 200
_WORD_AND_FOLDER_KINDS = ("word", "setting", "refused", "area")
# About 10 MB.
_MOST_CLEARED = 100_000
_MAX_QUERY_CHARACTERS = 1000

# What a decision is indexed under: a kind, such as "chosen", and a value, such as "PostgreSQL".
Term = tuple[str, str]


class Flag(NamedTuple):
    other: DecisionRecord
    kind: str
    reason: str


class ConflictRules:
    """Indexes decisions by their stances, so that a check looks only at those that could clash with its subject."""

    def __init__(self, source: Stances) -> None:
        self.source = source
        self.catalogue = source.catalogue
        self.fingerprint = f"{_VERSION}-{self.catalogue.fingerprint}"
        self.stances: dict[str, Stance] = {}
        """By key, the stance of each decision in the index."""
        self._index: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        """By kind and value, the keys under a term."""

    def learn(self, record: DecisionRecord) -> Stance:
        """Put a decision in the index, unless it is there, and return its stance."""
        if record.key not in self.stances:
            stance = self.source.with_traits(record)
            self.stances[record.key] = stance
            for kind, value in _own_terms(record, stance):
                keys = self._index[kind].get(value)
                if keys is None:
                    self._index[kind][value] = [record.key]  # With no spare room, which most terms never need.
                elif not _is_too_common(kind, keys):
                    keys.append(record.key)
        return self.stances[record.key]

    def having(self, terms: Iterable[Term], live: Mapping[str, DecisionRecord]) -> list[DecisionRecord]:
        """Return the live decisions that are indexed under any of the terms, oldest first."""
        return sorted(self._indexed_under(terms, live), key=by_age)

    def _indexed_under(self, terms: Iterable[Term], live: Mapping[str, DecisionRecord]) -> list[DecisionRecord]:
        found: set[str] = set()
        for kind, value in terms:
            keys = self._index[kind].get(value, ())
            if not _is_too_common(kind, keys):
                found.update(keys)
        return [live[key] for key in found if key in live]

    def filling_roles_in(self, query: str, among: Mapping[str, DecisionRecord]) -> list[DecisionRecord]:
        """Return the decisions whose choice fills a role that the query names, newest first.

        "Which database?" shares no word with "Keep the readings in PostgreSQL", and little meaning.
        """
        roots = words.roots(query[:_MAX_QUERY_CHARACTERS])
        terms = [("role", role) for role in self._index["role"] if self.catalogue.is_cued(role, roots)]
        return list(reversed(self.having(terms, among)))

    def opposing_terms(self, stance: Stance) -> list[Term]:
        """Return the terms under which a decision that clashes with this stance would be found."""
        terms = [("role", role) for role, _ in stance.roles]
        terms += [("rejected", technology.name) for technology in stance.chosen]
        for rejection in stance.rejected:
            terms += [("chosen", technology.name) for technology in rejection.technologies]
        for trait in stance.traits:
            terms += [("trait", partner) for _, partner in self.catalogue.hazards_by_trait.get(trait, ())]
        return terms

    def pair(self, one: DecisionRecord, other: DecisionRecord, live: Mapping[str, DecisionRecord]) -> Pair:
        """Set two decisions side by side, for the rules to judge."""
        older, newer = sorted((one, other), key=by_age)

        def is_earlier_third(record: DecisionRecord) -> bool:
            # By id, since the index may hold other words of a side that is being reworded.
            return record.id not in (older.id, newer.id) and record.age < newer.age

        def is_established(technology: Technology, anywhere: bool) -> bool:
            """Say whether a third decision chose the technology before the newer of the two did."""
            for key in self._index["chosen"].get(technology.name, ()):
                third = live.get(key)
                if third is None or not is_earlier_third(third):
                    continue
                if anywhere or overlap(third.decision.paths, newer.decision.paths):
                    return True
            return False

        def neighbours() -> list[Stance]:
            """Return the stances of the third decisions that were made for either's folders before the newer was."""
            nearby = self.having(_place_terms(older) + _place_terms(newer), live)
            return [self.stances[third.key] for third in nearby if is_earlier_third(third)]

        older_side = Side(older.decision, self.learn(older))
        newer_side = Side(newer.decision, self.learn(newer))
        return Pair(older_side, newer_side, self.catalogue, is_established, neighbours)

    def flags(
        self, record: DecisionRecord, live: Mapping[str, DecisionRecord], cleared: set[tuple[str, str]] | None = None
    ) -> Iterator[Flag]:
        """Yield what the rules say of a decision and the live ones in the index. Each cause is raised once.

        Calls between which nothing is learnt may share `cleared`, so that a harmless pair is judged from one side only.
        """
        cleared = set() if cleared is None else cleared
        causes = set()
        for other in self._to_compare_with(record, live, cleared):
            verdict = self.pair(record, other, live).verdict()
            if verdict is None and len(cleared) < _MOST_CLEARED:
                cleared.add((record.key, other.key))
            if verdict is None or verdict.cause in causes:
                continue
            if verdict.cause:
                causes.add(verdict.cause)
            yield Flag(other, verdict.kind, verdict.reason)

    def _to_compare_with(
        self, record: DecisionRecord, live: Mapping[str, DecisionRecord], cleared: set[tuple[str, str]]
    ) -> list[DecisionRecord]:
        """Return the decisions that a rule might flag together with this one, oldest first."""
        side = Side(record.decision, self.learn(record))
        others = []
        for other in self._indexed_under(self._terms_to_compare(record), live):
            if other.id == record.id or (other.key, record.key) in cleared:
                continue
            if not are_out_of_reach(side, Side(other.decision, self.stances[other.key]), self.catalogue):
                others.append(other)
        return sorted(others, key=by_age)

    def _terms_to_compare(self, record: DecisionRecord) -> list[Term]:
        stance = self.learn(record)
        terms = self.opposing_terms(stance) + _place_terms(record) + self._rarest_words(stance.topic)
        terms += [("refused", root) for root in stance.topic]
        terms += self._rarest_shared(_setting_terms(record, stance))
        for rejection in stance.rejected:
            if not rejection.technologies:
                terms += self._rarest_words(rejection.other_roots)
        return terms

    def _rarest_words(self, roots: tuple[str, ...]) -> list[Term]:
        rarest_first = sorted(roots, key=lambda root: len(self._index["word"].get(root, ())))
        return [("word", root) for root in rarest_first[:2]]

    def _rarest_shared(self, terms: list[Term]) -> list[Term]:
        """Return the rarest few of a decision's own terms that another decision has too."""
        counts = {(kind, value): len(self._index[kind].get(value, ())) for kind, value in terms}
        shared = [term for term in sorted(terms) if counts[term] > 1]
        return sorted(shared, key=counts.__getitem__)[:3]


def _is_too_common(kind: str, keys: Sized) -> bool:
    return kind in _WORD_AND_FOLDER_KINDS and len(keys) > _COMMON_WORD_DECISIONS


def _own_terms(record: DecisionRecord, stance: Stance) -> set[Term]:
    terms = set(_place_terms(record) + _setting_terms(record, stance))
    terms.update(("chosen", technology.name) for technology in stance.chosen)
    terms.update(("role", role) for role, _ in stance.roles)
    terms.update(("trait", trait) for trait in stance.traits)
    terms.update(("word", root) for root in stance.topic)
    for constraint in prohibitions(record.decision.constraints):
        terms.update(("refused", root) for root in words.roots(constraint))
    for rejection in stance.rejected:
        if rejection.technologies:
            terms.update(("rejected", technology.name) for technology in rejection.technologies)
        else:
            terms.update(("refused", root) for root in rejection.other_roots)
    return terms


def _setting_terms(record: DecisionRecord, stance: Stance) -> list[Term]:
    """Return the terms for the words of a title that gives some setting a value."""
    if not stance.amounts:
        return []
    return [("setting", root) for root in telling_words(record.decision.title)]


def _place_terms(record: DecisionRecord) -> list[Term]:
    """Return the terms for the folders that a decision binds, and for the decisions whose place it takes."""
    areas = [("area", stem) for stem in stems(record.decision.paths) if stem]
    return areas + [("supersedes", old_id) for old_id in record.decision.supersedes]
