"""Flagging a pair of decisions by rules, with no model. A wrong flag costs more than a missed one."""

from axiom_daemon.conflicts.pair_rules import breach, duplicate, fork, hazard, revival, same_role, value
from axiom_daemon.conflicts.pair_rules.comparison import Comparison, Side, Verdict

__all__ = ["DUPLICATE", "Pair", "Side", "Verdict"]

DUPLICATE = "duplicate"
# In order of precedence.
_CONFLICT_CHECKS = (fork.check, revival.check, same_role.check, hazard.check, value.check, breach.check)


class Pair(Comparison):
    """Two decisions, and what the rules say of them."""

    def verdict(self) -> Verdict | None:
        """Return the first conflict that a rule finds or, failing that, a verdict that the two are duplicates."""
        for check in _CONFLICT_CHECKS:
            if verdict := check(self):
                return verdict
        if duplicate.is_duplicate(self):
            return Verdict(DUPLICATE, "They seem to say the same thing.")
        return None

    def could_be_restatement(self) -> bool:
        """Say whether the two agree in every name, number and "not", as duplicates must."""
        return duplicate.could_be_restatement(self)
