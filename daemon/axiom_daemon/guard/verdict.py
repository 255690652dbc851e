"""What all the objections to one call come to."""

from typing import Literal, NamedTuple

from axiom_daemon.guard.context import Objection

_MOST_SHOWN = 5


class Verdict(NamedTuple):
    objections: list[Objection]
    """The gravest first."""
    code: str
    """What a person gives `axiomctl allow` to let the call through."""

    @property
    def action(self) -> Literal["pass", "warn", "ask", "deny"]:
        return self.objections[0].action if self.objections else "pass"

    @property
    def stopping(self) -> list[Objection]:
        """The objections that deny the call, or ask about it."""
        return [objection for objection in self.objections if objection.action != "warn"]

    @property
    def warnings(self) -> list[Objection]:
        return [objection for objection in self.objections if objection.action == "warn"]

    @property
    def message(self) -> str:
        """What the agent is told of a call that is stopped."""
        first, *others = self.stopping[:_MOST_SHOWN]
        opening = "Axiom stopped this." if first.action == "deny" else "Axiom asks first."
        overrides = (
            f"A person can allow this call once with `axiomctl allow {self.code}`, "
            f"or switch the rule off here with `axiomctl rules off {first.rule}`."
        )
        return "\n".join([f"{opening} {first}", *map(str, others), overrides])
