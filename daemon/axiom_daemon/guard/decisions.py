"""What the guard says of a call that breaks a decision."""

import functools

from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.rules import Action
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.calls import check_call
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.enforcement.open_breaches import BreachKey
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall

_ADVICE = {
    "required": "Follow the decision, or ask the user to change it.",
    "advisory": "Prefer what the decision chose, or tell the user why not.",
    "informational": "This is only for your information.",
}


def objections(guard: Guard, call: ParsedCall) -> list[Objection]:
    """Return what the decisions of each checkout that the call touches say against it."""

    @functools.cache
    def checks_for(folder: str) -> tuple[str, CheckSet] | None:
        location = guard.registry.locate(folder)
        if location is None:
            return None
        return location.root, guard.enforcer.checks(location)

    result = check_call(call.activity, checks_for)
    breaches = [objection_to(breach, call.context.location.root) for breach in result.breaches]
    return breaches + [unchecked(problem) for problem in result.unchecked]


def objection_to(breach: Breach, root: str) -> Objection:
    check = breach.check
    action: Action = "deny" if check.enforcement == "required" else "warn"
    advice = _ADVICE[check.enforcement]
    return Objection(check.decision, action, breach.path, str(breach), advice, str(check), (root, BreachKey.of(breach)))


def unchecked(problem: Problem) -> Objection:
    """Return the warning that something could not be checked against the decisions."""
    return Objection(
        "unchecked", "warn", problem.path, f"This was not checked against the decisions: {problem.message}"
    )
