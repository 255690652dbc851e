"""What checking a tool call, a change or a whole checkout finds."""

from collections.abc import Iterable
from typing import NamedTuple

from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks.breaches import Breach

MOST_BREACHES = 1000
TOO_MANY = f"it has {MOST_BREACHES:,} breaches or more"


class Found(NamedTuple):
    """The breaches in one file."""

    breaches: list[Breach]
    failure: str = ""
    """Why the file may have more, as a clause about the file."""


class CheckResult(NamedTuple):
    breaches: list[Breach]
    unchecked: list[Problem]
    """Each file that could have broken a check but could not be checked, by its path in the checkout, with the cause."""
    is_complete: bool = True
    """False if the time that the caller allowed ran out."""


def combine(results: Iterable[CheckResult]) -> CheckResult:
    """Put several results together, in order."""
    breaches: list[Breach] = []
    unchecked: list[Problem] = []
    is_complete = True
    for result in results:
        breaches += result.breaches
        unchecked += result.unchecked
        is_complete = is_complete and result.is_complete
    return CheckResult(breaches, list(dict.fromkeys(unchecked)), is_complete)
