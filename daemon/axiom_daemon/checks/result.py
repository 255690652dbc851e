"""What checking a tool call, a change or a whole checkout finds."""

from typing import NamedTuple

from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks.breaches import Breach


class CheckResult(NamedTuple):
    breaches: list[Breach]
    unchecked: list[Problem]
    """Each file that could have broken a check but could not be checked, by its path in the checkout, with the cause."""
    is_complete: bool = True
    """False if the time that the caller allowed ran out."""
