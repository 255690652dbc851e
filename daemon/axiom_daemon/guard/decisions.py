"""What the guard says of a call that breaks a decision."""

from axiom_client.protocol.rules import Action
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.guard.context import Objection

_WAYS_ON = {
    "required": "Follow the decision, or ask the user to change it.",
    "advisory": "Prefer what the decision chose, or tell the user why not.",
    "informational": "This is only for your information.",
}


def objection_to(breach: Breach) -> Objection:
    action: Action = "deny" if breach.check.enforcement == "required" else "warn"
    return Objection(
        breach.check.decision, action, breach.path, str(breach), _WAYS_ON[breach.check.enforcement], str(breach.check)
    )
