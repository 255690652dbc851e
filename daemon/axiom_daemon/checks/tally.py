"""Summing up a scan of a checkout by decision, without holding every breach."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.result import CheckResult


class Tally:
    def __init__(self, results: Iterable[CheckResult], *, only: str = "", most_listed: int | None = 0) -> None:
        """List the breaches of all decisions, or of `only` one, unless they are more than `most_listed`."""
        self.places: Counter[str] = Counter()
        """By decision."""
        self.first: dict[str, Breach] = {}
        """By decision, the breach whose path comes first."""
        self.listed: list[Breach] = []
        unchecked: set[Problem] = set()
        self._only = only
        wanted = 0
        for result in results:
            unchecked.update(result.unchecked)
            for breach in result.breaches:
                self._count(breach)
                if self._is_wanted(breach):
                    self.listed.append(breach)
                    wanted += 1
            if most_listed is not None and wanted > most_listed:
                self.listed.clear()
        self.listed.sort(key=attrgetter("path"))
        self.unchecked = sorted(unchecked, key=attrgetter("path", "message"))

    def _is_wanted(self, breach: Breach) -> bool:
        return self._only in ("", breach.check.decision)

    def _count(self, breach: Breach) -> None:
        decision = breach.check.decision
        self.places[decision] += 1
        if breach.path < self.first.setdefault(decision, breach).path:
            self.first[decision] = breach

    def most_broken_first(self) -> list[tuple[int, Breach]]:
        """Return each wanted decision's number of places, with the first of them."""
        counts = [(self.places[decision], first) for decision, first in self.first.items() if self._is_wanted(first)]
        return sorted(counts, key=lambda count: (-count[0], count[1].path, count[1].line, count[1].check.decision))
