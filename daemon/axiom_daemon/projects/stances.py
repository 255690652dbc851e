"""What each decision chooses and rejects, worked out once."""

from functools import cached_property

from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.catalogue.project import with_additions
from axiom_daemon.catalogue.stance import Stance, read_stance
from axiom_daemon.projects.record import DecisionRecord


class Stances:
    """A cache for one catalogue. Any thread may use it, since two that miss at once compute the same value."""

    def __init__(self, additions: str = "") -> None:
        self.additions = additions
        """The text of the project's `catalogue.toml`."""
        self._by_key: dict[str, Stance] = {}

    @cached_property
    def catalogue(self) -> Catalogue:
        """Loaded on first use, which a hook that finds its checks saved never comes to."""
        return with_additions(self.additions)

    def of(self, record: DecisionRecord) -> Stance:
        stance = self._by_key.get(record.key)
        if stance is None:
            stance = self._by_key.setdefault(record.key, read_stance(record.decision, self.catalogue))
        return stance
