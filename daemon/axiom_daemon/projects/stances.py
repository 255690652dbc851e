"""What each decision chooses and rejects, worked out once."""

from functools import cached_property
from typing import Any

from msgspec.structs import replace

from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.catalogue.project import with_additions
from axiom_daemon.catalogue.stance import Stance, read_stance, read_traits
from axiom_daemon.projects.record import DecisionRecord


class Stances:
    """A cache for one catalogue. Any thread may use it, since two that miss at once compute the same value."""

    def __init__(self, additions: str = "") -> None:
        self.additions = additions
        """The text of the project's `catalogue.toml`."""
        self._by_key: dict[str, Stance] = {}
        self._with_traits: dict[str, Stance] = {}
        self._shared_parts: dict[tuple[Any, ...], tuple[Any, ...]] = {}

    @cached_property
    def catalogue(self) -> Catalogue:
        """Loaded on first use, which a hook that finds its checks saved never comes to."""
        return with_additions(self.additions)

    def of(self, record: DecisionRecord) -> Stance:
        stance = self._by_key.get(record.key)
        if stance is None:
            stance = self._by_key.setdefault(record.key, self._read(record))
        return stance

    def with_traits(self, record: DecisionRecord) -> Stance:
        """Return a decision's stance with its traits filled in."""
        if record.key not in self._with_traits:
            self.keep_traits(record, read_traits(record.decision, self.catalogue))
        return self._with_traits[record.key]

    def keep_traits(self, record: DecisionRecord, traits: tuple[str, ...]) -> None:
        """Note the traits that `read_traits` has found in a decision."""
        stance = self.of(record)
        self._with_traits[record.key] = replace(stance, traits=traits) if traits else stance

    def _read(self, record: DecisionRecord) -> Stance:
        stance = read_stance(record.decision, self.catalogue)
        return replace(
            stance,
            chosen=self._share(stance.chosen),
            roles=self._share(stance.roles),
            rejected=self._share(stance.rejected),
            amounts=self._share(stance.amounts),
        )

    def _share(self, part: tuple[Any, ...]) -> tuple[Any, ...]:
        """Return the one copy in memory of an equal tuple. Many decisions name the same technologies and amounts."""
        return self._shared_parts.setdefault(part, part)

    def release_memory(self) -> None:
        """Free what reading the stances has left behind, and keep the stances."""
        if self._with_traits:  # Otherwise the matcher may not be compiled.
            self.catalogue.trait_matcher.release_memory()
