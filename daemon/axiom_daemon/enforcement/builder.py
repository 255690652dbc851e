"""Building a checkout's set of checks from its decisions."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from msgspec.structs import replace

from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet, Choice
from axiom_daemon.checks.conditions import Package
from axiom_daemon.conflicts.findings import is_about_these_revisions
from axiom_daemon.enforcement import stated
from axiom_daemon.enforcement.derivation import chosen_packages, derive
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.projects.stances import Stances
from axiom_daemon.projects.view import View


class CheckBuilder:
    """Keeps what it has worked out for each revision under one catalogue.

    Any thread may use it, since two that work out the same thing at once get the same result.
    """

    def __init__(self, stances: Stances) -> None:
        self.stances = stances
        self._checks: dict[tuple[str, ...], tuple[Check, ...]] = {}
        self._chosen_keys: dict[str, tuple[str, ...]] = {}
        self._shared_keys: dict[tuple[str, ...], tuple[str, ...]] = {}

    @cached_property
    def without_additions(self) -> "CheckBuilder":
        """The builder that goes by the built-in catalogue alone."""
        return CheckBuilder(Stances()) if self.stances.additions else self

    def build(self, snapshot: Snapshot, root: str, only: Collection[DecisionRecord] | None = None) -> CheckSet:
        """Return the checks of all of a checkout's active decisions, or of the given ones."""
        view = snapshot.views[root]
        checks: list[Check] = []
        for record in view.active.values() if only is None else only:
            own_checks = self.checks_of(record, view)
            self.keys_chosen_by(record)  # `_choices` asks for it later, when the title would have to be read again.
            if record.decision.ruled_exceptions:
                own_checks = tuple(self._with_exceptions(check, record, view) for check in own_checks)
            if waivers := view.waivers_by_decision.get(record.id):
                own_checks = tuple(replace(check, waivers=waivers) for check in own_checks)
            checks += own_checks
        return CheckSet(checks, self._choices(snapshot, view, checks))

    def checks_of(self, record: DecisionRecord, view: View) -> tuple[Check, ...]:
        """Return what one decision forbids, whatever other decisions choose."""
        replaced = view.replaced_by.get(record.id, ())
        files = view.checks_by_decision.get(record.id, ())
        cache_key = (record.key, record.decision.enforcement, *(old.key for old in replaced))
        if record.pack:  # Neither its pack nor the paths that a ruling gives it are in its key.
            cache_key += (record.pack, *record.decision.paths)
        if files:
            cache_key += tuple(file.digest for file in files)
        if cache_key not in self._checks:
            predecessors = [(old.decision, self.stances.of(old)) for old in replaced]
            checks = derive(record.enforced, self.stances.of(record), predecessors, self.stances.catalogue)
            for file in files:
                if not file.is_for_a_reader:
                    checks.append(stated.from_file(file, record.decision, self.stances.catalogue))
            if record.pack and self.stances.additions:
                checks = _with_all_of(self.without_additions.checks_of(record, view), checks)
            self._checks[cache_key] = tuple(replace(check, keys=self._share(check.keys)) for check in checks)
        return self._checks[cache_key]

    def keys_chosen_by(self, record: DecisionRecord) -> tuple[str, ...]:
        """Return the keys of the packages that a decision chooses."""
        if record.key not in self._chosen_keys:
            packages = chosen_packages(record.decision, self.stances.of(record), self.stances.catalogue)
            keys = set[str]().union(*packages.values())
            self._chosen_keys[record.key] = self._share(tuple(sorted(keys)))
        return self._chosen_keys[record.key]

    def _with_exceptions(self, check: Check, record: DecisionRecord, view: View) -> Check:
        exceptions = record.decision.ruled_exceptions
        needed_by = [exception for exception in exceptions if self._uses(view.decisions[exception.decision], check)]
        return replace(check, exceptions=exceptions, needed_by=tuple(needed_by))

    def _uses(self, record: DecisionRecord, check: Check) -> bool:
        """Say whether a decision chooses the package that a check forbids, or at least has its name in the title."""
        if not set(check.keys).isdisjoint(self.keys_chosen_by(record)):
            return True
        title_words = [word.strip("`.,;:()") for word in record.decision.title.lower().split()]
        return isinstance(check.condition, Package) and any(
            name.lower() in title_words for name in check.condition.never
        )

    def _share(self, keys: tuple[str, ...]) -> tuple[str, ...]:
        """Return the one copy in memory of an equal tuple. Thousands of decisions name the same few packages."""
        return self._shared_keys.setdefault(keys, keys)

    def _choices(self, snapshot: Snapshot, view: View, checks: Iterable[Check]) -> dict[str, list[Choice]]:
        """Return, by key, the decisions that choose a package which one of the checks forbids."""
        forbidden: set[str] = set()
        for check in checks:
            if check.is_derived:
                forbidden.update(check.keys)
        if not forbidden:
            return {}
        permitted = _pairs_permitted_by_a_person(view)
        banned_by_packs = self._keys_that_packs_ban_without_additions(view)
        choices = defaultdict(list)
        for record in view.active.values():
            keys = forbidden.intersection(self.keys_chosen_by(record))
            if keys and record.pack:  # The project's catalogue must not make a pack lift its own bans.
                keys -= banned_by_packs.difference(self.without_additions.keys_chosen_by(record))
            if keys:
                is_by_agent = snapshot.is_by_agent(record)
                beside = permitted.get(record.id, ())
                choice = Choice(
                    record.id,
                    record.decision.paths,
                    is_by_agent,
                    beside,
                    from_pack=record.pack,
                    exceptions=record.decision.ruled_exceptions,
                )
                for key in keys:
                    choices[key].append(choice)
        return dict(sorted(choices.items()))

    def _keys_that_packs_ban_without_additions(self, view: View) -> set[str]:
        """Return the keys that packs forbid under the built-in catalogue, or none if the project adds nothing to that."""
        keys: set[str] = set()
        if not self.stances.additions:
            return keys
        for record in view.active.values():
            if record.pack:
                for check in self.without_additions.checks_of(record, view):
                    keys.update(check.keys)
        return keys


def _with_all_of(kept: Iterable[Check], others: Iterable[Check]) -> list[Check]:
    """Return one decision's checks as read under two catalogues, which forbid all that either reading does."""
    merged = {replace(check, keys=()): set(check.keys) for check in kept}
    for check in others:
        merged.setdefault(replace(check, keys=()), set()).update(check.keys)
    return [replace(check, keys=tuple(sorted(keys))) for check, keys in merged.items()]


def _pairs_permitted_by_a_person(view: View) -> dict[str, tuple[str, ...]]:
    """Return, by decision, the others that it had a conflict with which a person dismissed."""
    permitted: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for ruling in view.rulings.values():
        if ruling.state not in ("dismissed", "amended") or ruling.agent:
            continue
        a = view.active.get(ruling.a)
        b = view.active.get(ruling.b)
        if a and b and is_about_these_revisions(ruling, a, b):
            permitted[a.id] += (b.id,)
            permitted[b.id] += (a.id,)
    return permitted
