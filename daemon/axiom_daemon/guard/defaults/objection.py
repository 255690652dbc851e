"""An objection by a default rule, whose action is the one that `axiomctl rules list` shows."""

from axiom_daemon.enforcement.builtin import DEFAULT_RULES
from axiom_daemon.guard.context import Objection


def objection_by(rule: str, target: str, reason: str, advice: str, *, is_a_doubt: bool = False) -> Objection:
    """Return an objection with the action that `DEFAULT_RULES` gives the rule."""
    return Objection(rule, DEFAULT_RULES[rule].action, target, reason, advice, is_a_doubt=is_a_doubt)
